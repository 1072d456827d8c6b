#include "stats/shape.h"

#include <math.h>

#include "base/memory.h"
#include "stats/split.h"

#define MODE_COUNT_MIN 3
/* The best cut in two explains 0.64 of a normal distribution, and 0.75 of a uniform one. */
#define TWO_MODES_EXPLAINED 0.76
#define TWO_MODES_MARGIN 0.55 /* for chance, over the square root of the count */
#define FAR_DEVIATIONS 4.5
#define TAIL_VARIANCE_SHARE 0.5
#define NORMAL_QUARTILE_RANGE 1.349

static bool has_two_modes(struct sample logs)
{
	struct split split = split_by_key(logs.values, logs, 2, MODE_COUNT_MIN);
	return split.explained >= TWO_MODES_EXPLAINED + TWO_MODES_MARGIN / sqrt((double)logs.count);
}

static bool has_far_tail(struct sample times, struct sample logs)
{
	size_t *order = sample_order(logs);
	double quartile_range = sample_ordered_quantile(logs, order, 0.75) -
	                        sample_ordered_quantile(logs, order, 0.25);
	double far = sample_ordered_quantile(logs, order, 0.5) +
	             FAR_DEVIATIONS * quartile_range / NORMAL_QUARTILE_RANGE;
	free(order);

	struct moments moments = sample_moments(times);
	size_t far_count = 0;
	double far_squares = 0;
	for (size_t i = 0; i < times.count; i++) {
		if (logs.values[i] <= far)
			continue;
		far_count++;
		far_squares += times.weights[i] * pow(times.values[i] - moments.mean, 2);
	}
	return far_count >= MODE_COUNT_MIN &&
	       far_squares >= TAIL_VARIANCE_SHARE * moments.variance * moments.weight;
}

bool shape_is_irregular(struct sample times, double resolution)
{
	double *values = NEW(double, times.count);
	for (size_t i = 0; i < times.count; i++)
		values[i] = log(times.values[i] + fmax(resolution, 1));
	struct sample logs = sample_with(times, values);
	bool irregular = has_two_modes(logs) || has_far_tail(times, logs);
	free(values);
	return irregular;
}
