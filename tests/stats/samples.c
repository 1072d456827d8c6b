#include "samples.h"

#include "support/unit.h"

#include "base/map.h"

struct sample unweighted(const double *values, size_t count)
{
	static double ones[SAMPLE_COUNT_MAX];
	assert_true(count <= SAMPLE_COUNT_MAX);
	for (size_t i = 0; i < count; i++)
		ones[i] = 1;
	return (struct sample){ values, ones, count };
}

double draw_uniform(uint64_t *seed)
{
	return ((double)(hash_pair(++*seed, 0) >> 12) + 0.5) / 0x1p52;
}

/* By Box and Muller's transform. */
double draw_normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(draw_uniform(seed)));
	return radius * cos(2 * M_PI * draw_uniform(seed));
}

void draw_series(uint64_t *seed, double persistence, double *values, size_t count)
{
	double value = draw_normal(seed);
	for (size_t i = 0; i < count; i++) {
		values[i] = value;
		value = persistence * value +
		        sqrt(1 - persistence * persistence) * draw_normal(seed);
	}
}
