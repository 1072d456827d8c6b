#include "stats/split.h"

#include <string.h>

#include "base/memory.h"

#define WORTHWHILE_GAIN 0.01

/* Running totals in order of key: entry i covers the first i observations. */
struct running {
	double key; /* of observation i */
	double weight, deviation;
};

struct cut {
	size_t at;
	double gain;
};

/* The weighted squared distance of this run's mean from the overall mean. */
static double between_squares(const struct running *totals, size_t start, size_t end)
{
	double deviation = totals[end].deviation - totals[start].deviation;
	double weight = totals[end].weight - totals[start].weight;
	return weight > 0 ? deviation * deviation / weight : 0;
}

static struct cut best_cut(const struct running *totals, size_t start, size_t end, size_t min_count)
{
	struct cut best = { 0 };
	for (size_t at = start + min_count; at + min_count <= end; at++) {
		if (totals[at].key == totals[at - 1].key)
			continue;
		double gain = between_squares(totals, start, at) +
		              between_squares(totals, at, end) -
		              between_squares(totals, start, end);
		if (gain > best.gain)
			best = (struct cut){ at, gain };
	}
	return best;
}

static struct running *accumulate(const double *keys, struct sample response, double mean)
{
	size_t *order = sample_order(sample_with(response, keys));
	struct running *totals = NEW(struct running, response.count + 1);
	for (size_t i = 0; i < response.count; i++) {
		double weight = response.weights[order[i]];
		totals[i].key = keys[order[i]];
		totals[i + 1].weight = totals[i].weight + weight;
		totals[i + 1].deviation =
			totals[i].deviation + weight * (response.values[order[i]] - mean);
	}
	free(order);
	return totals;
}

struct split split_by_key(const double *keys, struct sample response, size_t max_bins,
                          size_t min_count)
{
	struct moments moments = sample_moments(response);
	double squares = moments.variance * moments.weight;
	struct running *totals = accumulate(keys, response, moments.mean);
	size_t bounds[SPLIT_BINS_MAX + 1] = { 0, response.count };
	struct split split = { .bin_count = 1 };

	while (squares > 0 && split.bin_count < MIN(max_bins, SPLIT_BINS_MAX)) {
		struct cut best = { 0 };
		size_t best_bin = 0;
		for (size_t bin = 0; bin < split.bin_count; bin++) {
			struct cut cut =
				best_cut(totals, bounds[bin], bounds[bin + 1], MAX(min_count, 1));
			if (cut.gain > best.gain) {
				best = cut;
				best_bin = bin;
			}
		}
		if (best.gain < WORTHWHILE_GAIN * squares)
			break;
		memmove(&bounds[best_bin + 2], &bounds[best_bin + 1],
		        (split.bin_count - best_bin) * sizeof(*bounds));
		bounds[best_bin + 1] = best.at;
		split.bin_count++;
		split.explained += best.gain / squares;
	}
	for (size_t bin = 0; bin < split.bin_count; bin++)
		split.lowest_keys[bin] = totals[bounds[bin]].key;
	free(totals);
	return split;
}

size_t split_bin_of(const struct split *split, double key)
{
	size_t bin = 0;
	while (bin + 1 < split->bin_count && key >= split->lowest_keys[bin + 1])
		bin++;
	return bin;
}
