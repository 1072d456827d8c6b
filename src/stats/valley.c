#include "stats/valley.h"

#include <math.h>

#include "base/memory.h"

#define WIDTH_COUNT 8 /* each twice the one before */
#define DEPTH_MAX 0.4
#define EVIDENCE_MIN 18 /* as a G statistic; it allows for the many runs that are tried */

struct run {
	double count, width;
};

/* That the mode is denser than the valley. */
static double evidence(struct run valley, struct run mode)
{
	double density = (valley.count + mode.count) / (valley.width + mode.width);
	double sum = mode.count * log(mode.count / mode.width / density);
	if (valley.count > 0)
		sum += valley.count * log(valley.count / valley.width / density);
	return 2 * sum;
}

/* Per position, the best that the runs of one width on one side of it have. */
struct modes {
	uint32_t *left, *right;
	size_t width;
};

/* below[b] counts the bins before b. A run may reach beyond the ends. */
static void find_modes(struct modes *modes, const uint32_t *below, size_t bin_count)
{
	for (size_t end = 1; end <= bin_count; end++) {
		uint32_t count = below[end] - below[end - MIN(end, modes->width)];
		modes->left[end] = MAX(modes->left[end - 1], count);
	}
	for (size_t start = bin_count; start-- > 0;) {
		uint32_t count = below[MIN(start + modes->width, bin_count)] - below[start];
		modes->right[start] = MAX(modes->right[start + 1], count);
	}
}

/* The depth at which a valley lies below the modes on one side, if that is beyond chance. An empty
 * valley counts as having one observation, so that the wider is the deeper. */
static double depth_below(struct run valley, const struct modes *modes, size_t mode_count_min,
                          size_t position, bool is_left)
{
	double depth = NO_VALLEY;
	for (const struct modes *each = modes; each->width; each++) {
		struct run mode = { (is_left ? each->left : each->right)[position],
			            (double)each->width };
		if (mode.count < (double)mode_count_min)
			continue;
		double ratio = (valley.count + 1) / valley.width / (mode.count / mode.width);
		if (ratio <= DEPTH_MAX && ratio < depth && evidence(valley, mode) >= EVIDENCE_MIN)
			depth = ratio;
	}
	return depth;
}

static void try_width(const uint32_t *below, size_t bin_count, const struct modes *modes,
                      size_t mode_count_min, size_t width, double *depths)
{
	for (size_t start = 1, end = start + width; end < bin_count; start++, end++) {
		if (below[start] < mode_count_min || below[bin_count] - below[end] < mode_count_min)
			continue;
		struct run valley = { below[end] - below[start], (double)width };
		double right = depth_below(valley, modes, mode_count_min, end, false);
		double *depth = &depths[start + width / 2];
		if (right < *depth) {
			double left = depth_below(valley, modes, mode_count_min, start, true);
			*depth = fmin(*depth, fmax(left, right));
		}
	}
}

void valleys_find(const uint32_t *counts, size_t bin_count, size_t mode_count_min, double *depths)
{
	uint32_t *below = NEW(uint32_t, bin_count + 1);
	for (size_t bin = 0; bin < bin_count; bin++) {
		below[bin + 1] = below[bin] + counts[bin];
		depths[bin] = NO_VALLEY;
	}
	struct modes modes[WIDTH_COUNT + 1] = { 0 };
	for (size_t i = 0; i < WIDTH_COUNT && (size_t)1 << i < bin_count; i++) {
		modes[i] = (struct modes){ NEW(uint32_t, bin_count + 1),
			                   NEW(uint32_t, bin_count + 1), (size_t)1 << i };
		find_modes(&modes[i], below, bin_count);
	}
	for (const struct modes *each = modes; each->width; each++)
		try_width(below, bin_count, modes, mode_count_min, each->width, depths);
	for (const struct modes *each = modes; each->width; each++) {
		free(each->left);
		free(each->right);
	}
	free(below);
}
