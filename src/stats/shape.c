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

/* How far the mean time in the upper of two bins lies above that in the lower. */
static double gap_between_bins(const struct split *split, struct sample times, struct sample logs)
{
	double sums[2] = { 0 };
	double weights[2] = { 0 };
	for (size_t i = 0; i < times.count; i++) {
		size_t bin = split_bin_of(split, logs.values[i]);
		sums[bin] += times.weights[i] * times.values[i];
		weights[bin] += times.weights[i];
	}
	return sums[1] / weights[1] - sums[0] / weights[0];
}

/* The share that a cut explains has no scale, so the distance of the modes is checked apart. */
static bool has_two_modes(struct sample times, struct sample logs, double resolution)
{
	struct split split = split_by_key(logs.values, logs, 2, MODE_COUNT_MIN);
	double needed = TWO_MODES_EXPLAINED + TWO_MODES_MARGIN / sqrt((double)logs.count);
	return split.explained >= needed && gap_between_bins(&split, times, logs) >= resolution;
}

static bool has_far_tail(struct sample times, struct sample logs, double resolution)
{
	size_t *order = sample_order(logs);
	double quartile_range = sample_ordered_quantile(logs, order, 0.75) -
	                        sample_ordered_quantile(logs, order, 0.25);
	double far = sample_ordered_quantile(logs, order, 0.5) +
	             FAR_DEVIATIONS * quartile_range / NORMAL_QUARTILE_RANGE;
	double median = sample_ordered_quantile(times, order, 0.5);
	free(order);

	struct moments moments = sample_moments(times);
	size_t far_count = 0;
	double far_squares = 0;
	for (size_t i = 0; i < times.count; i++) {
		if (logs.values[i] <= far || times.values[i] - median < resolution)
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
	bool irregular =
		has_two_modes(times, logs, resolution) || has_far_tail(times, logs, resolution);
	free(values);
	return irregular;
}
