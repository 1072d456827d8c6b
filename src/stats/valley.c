#include "stats/valley.h"

#include <math.h>

#include "base/memory.h"

#define WIDTH_COUNT 8 /* each twice the one before */
#define DEPTH_MAX 0.4
#define EVIDENCE_MIN 15 /* as a G statistic, once the many places for a run are allowed for */

struct run {
	double count, width;
};

enum direction {
	LEFT,
	RIGHT,
};

struct histogram {
	uint32_t *below; /* per bin, and for the end: the observations before it */
	size_t bin_count, mode_count_min;
	/* Per position, the most that a run of each width has on that side of it. */
	uint32_t *modes[WIDTH_COUNT][2];
};

/* That the mode is denser than the valley. Narrow runs have more places to be lucky in. */
static double evidence(struct run valley, struct run mode, size_t bin_count)
{
	double density = (valley.count + mode.count) / (valley.width + mode.width);
	double sum = mode.count * log(mode.count / mode.width / density);
	if (valley.count > 0)
		sum += valley.count * log(valley.count / valley.width / density);
	return 2 * (sum - log((double)bin_count / fmin(valley.width, mode.width)));
}

/* A run may reach beyond the ends. */
static void find_modes(struct histogram *histogram, size_t scale)
{
	const uint32_t *below = histogram->below;
	size_t bin_count = histogram->bin_count;
	size_t width = (size_t)1 << scale;
	uint32_t *left = NEW(uint32_t, bin_count + 1);
	uint32_t *right = NEW(uint32_t, bin_count + 1);
	for (size_t end = 1; end <= bin_count; end++)
		left[end] = MAX(left[end - 1], below[end] - below[end - MIN(end, width)]);
	for (size_t start = bin_count; start-- > 0;) {
		uint32_t count = below[MIN(start + width, bin_count)] - below[start];
		right[start] = MAX(right[start + 1], count);
	}
	histogram->modes[scale][LEFT] = left;
	histogram->modes[scale][RIGHT] = right;
}

/* How far a valley lies below the modes on one side, if that is beyond chance. It counts as having
 * one observation more, so that of two empty ones the wider is the deeper. */
static double depth_below(const struct histogram *histogram, struct run valley, size_t position,
                          enum direction direction)
{
	double depth = NO_VALLEY;
	for (size_t scale = 0; scale < WIDTH_COUNT; scale++) {
		struct run mode = { histogram->modes[scale][direction][position], 1 << scale };
		if (mode.count < (double)histogram->mode_count_min)
			continue;
		double ratio = (valley.count + 1) * mode.width / (valley.width * mode.count);
		if (ratio <= DEPTH_MAX && ratio < depth &&
		    evidence(valley, mode, histogram->bin_count) >= EVIDENCE_MIN)
			depth = ratio;
	}
	return depth;
}

static void try_width(const struct histogram *histogram, size_t width, double *depths)
{
	const uint32_t *below = histogram->below;
	for (size_t start = 1, end = start + width; end < histogram->bin_count; start++, end++) {
		size_t above = below[histogram->bin_count] - below[end];
		if (MIN(below[start], above) < histogram->mode_count_min)
			continue;
		struct run valley = { below[end] - below[start], (double)width };
		double *depth = &depths[start + width / 2];
		double right = depth_below(histogram, valley, end, RIGHT);
		if (right < *depth)
			*depth = fmin(*depth,
			              fmax(right, depth_below(histogram, valley, start, LEFT)));
	}
}

void valleys_find(const uint32_t *counts, size_t bin_count, size_t mode_count_min, double *depths)
{
	struct histogram histogram = {
		.below = NEW(uint32_t, bin_count + 1),
		.bin_count = bin_count,
		.mode_count_min = mode_count_min,
	};
	for (size_t bin = 0; bin < bin_count; bin++) {
		histogram.below[bin + 1] = histogram.below[bin] + counts[bin];
		depths[bin] = NO_VALLEY;
	}
	for (size_t scale = 0; scale < WIDTH_COUNT; scale++)
		find_modes(&histogram, scale);
	for (size_t scale = 0; scale < WIDTH_COUNT; scale++)
		try_width(&histogram, (size_t)1 << scale, depths);

	for (size_t scale = 0; scale < WIDTH_COUNT; scale++) {
		free(histogram.modes[scale][LEFT]);
		free(histogram.modes[scale][RIGHT]);
	}
	free(histogram.below);
}
