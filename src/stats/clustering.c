#include "stats/clustering.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "stats/valley.h"

#define BIN_RATIO 0.02
#define BIN_COUNT 2048 /* zero is in the middle */
#define BIN_MISSING BIN_COUNT
#define CLUSTER_COUNT_MIN 5
#define CLUSTER_SHARE_MIN 0.002
#define SHIFT_Z_MIN 3
#define DEPTH_FLOOR 0.001 /* valleys deeper than this are about equally clear */

struct cut {
	double score; /* 0 if there is none */
	size_t dimension, bin;
	double middle; /* between the response's means on its sides */
	bool rises;    /* the response is larger above it */
};

/* Sums of the response. */
struct sums {
	double count, sum, squares;
};

struct divider {
	const struct clustering *in;
	uint16_t *bins; /* dimension by dimension */
	uint8_t *labels;
	size_t count_min;
	/* Scratch: one cluster, and its histogram in one dimension. */
	uint32_t *members;
	size_t member_count;
	uint32_t counts[BIN_COUNT + 1];
	struct sums sums[BIN_COUNT + 1];
	double depths[BIN_COUNT];
};

/* Bins are `resolution` wide near zero. Rounded values are spread out again, or there would be a
 * valley between each and the next. */
static uint16_t bin_of(const struct dimension *dimension, size_t observation)
{
	double value = dimension->values[observation];
	if (isnan(value))
		return BIN_MISSING;
	value += dimension->step * ((double)hash_pair(observation, 1) / (double)UINT64_MAX - 0.5);
	double distance = log(1 + fabs(value) * BIN_RATIO / dimension->resolution) / BIN_RATIO;
	double bin = (BIN_COUNT + 1) / 2.0 + copysign(distance, value);
	return (uint16_t)fmin(fmax(bin, 0), BIN_COUNT - 1);
}

static void add_sums(struct sums *sums, struct sums more)
{
	sums->count += more.count;
	sums->sum += more.sum;
	sums->squares += more.squares;
}

static double mean_of(struct sums sums)
{
	return sums.sum / sums.count;
}

static bool shifts_enough(struct sums below, struct sums above, double shift_min)
{
	double scatter = below.squares - below.sum * mean_of(below) + above.squares -
	                 above.sum * mean_of(above);
	double error = sqrt(fmax(scatter, 0) / (below.count * above.count));
	return shift_min <= 0 ||
	       fabs(mean_of(above) - mean_of(below)) >= fmax(shift_min, SHIFT_Z_MIN * error);
}

static struct cut judge_cut(const struct divider *divider, struct sums below, struct sums all,
                            double depth)
{
	struct sums above = { all.count - below.count, all.sum - below.sum,
		              all.squares - below.squares };
	if (!shifts_enough(below, above, divider->in->shift_min))
		return (struct cut){ 0 };
	double shift = mean_of(above) - mean_of(below);
	double explained = below.count * above.count / all.count * shift * shift;
	return (struct cut){
		.score = (explained + 1e-9) / (depth + DEPTH_FLOOR),
		.middle = (mean_of(above) + mean_of(below)) / 2,
		.rises = shift > 0,
	};
}

struct extent {
	size_t first, end;
	struct sums all;
};

static struct extent fill_histogram(struct divider *divider, const uint16_t *bins)
{
	struct extent extent = { .first = BIN_COUNT };
	for (size_t i = 0; i < divider->member_count; i++) {
		size_t bin = bins[divider->members[i]];
		if (bin == BIN_MISSING)
			continue;
		double response = divider->in->response[divider->members[i]];
		struct sums one = { 1, response, response * response };
		divider->counts[bin]++;
		add_sums(&divider->sums[bin], one);
		add_sums(&extent.all, one);
		extent.first = MIN(extent.first, bin);
		extent.end = MAX(extent.end, bin + 1);
	}
	return extent;
}

static struct cut cut_in_dimension(struct divider *divider, size_t dimension)
{
	struct cut best = { 0 };
	struct extent extent =
		fill_histogram(divider, divider->bins + dimension * divider->in->count);
	if (!extent.end)
		return best;
	valleys_find(divider->counts + extent.first, extent.end - extent.first, divider->count_min,
	             divider->depths + extent.first);
	struct sums below = { 0 };
	for (size_t bin = extent.first; bin < extent.end; bin++) {
		if (divider->depths[bin] < NO_VALLEY) {
			struct cut cut =
				judge_cut(divider, below, extent.all, divider->depths[bin]);
			cut.dimension = dimension;
			cut.bin = bin;
			best = cut.score > best.score ? cut : best;
		}
		add_sums(&below, divider->sums[bin]);
		divider->counts[bin] = 0;
		divider->sums[bin] = (struct sums){ 0 };
	}
	return best;
}

static struct cut best_cut(struct divider *divider, size_t cluster)
{
	const struct clustering *in = divider->in;
	divider->member_count = 0;
	for (size_t i = 0; i < in->count; i++) {
		if (divider->labels[i] == cluster)
			divider->members[divider->member_count++] = i;
	}
	struct cut best = { 0 };
	for (int is_last = 0; is_last <= 1 && best.score == 0; is_last++) {
		for (size_t i = 0; i < in->dimension_count; i++) {
			if (in->dimensions[i].is_last_resort != is_last)
				continue;
			struct cut cut = cut_in_dimension(divider, i);
			best = cut.score > best.score ? cut : best;
		}
	}
	return best;
}

/* An observation that lacks the dimension goes where its response fits. */
static void apply_cut(struct divider *divider, struct cut cut, size_t cluster, size_t fresh)
{
	const struct clustering *in = divider->in;
	const uint16_t *bins = divider->bins + cut.dimension * in->count;
	for (size_t i = 0; i < in->count; i++) {
		bool is_above = bins[i] == BIN_MISSING ? (in->response[i] > cut.middle) == cut.rises
		                                       : bins[i] >= cut.bin;
		if (divider->labels[i] == cluster && is_above)
			divider->labels[i] = fresh;
	}
}

static size_t divide(struct divider *divider)
{
	struct cut cuts[CLUSTERS_MAX] = { best_cut(divider, 0) };
	size_t count = 1;
	for (; count < CLUSTERS_MAX; count++) {
		size_t best = 0;
		for (size_t i = 1; i < count; i++)
			best = cuts[i].score > cuts[best].score ? i : best;
		if (cuts[best].score == 0)
			break;
		apply_cut(divider, cuts[best], best, count);
		cuts[best] = best_cut(divider, best);
		cuts[count] = best_cut(divider, count);
	}
	return count;
}

size_t clustering_label(const struct clustering *clustering, uint8_t *labels)
{
	size_t count = clustering->count;
	memset(labels, 0, count);
	struct divider *divider = NEW(struct divider, 1);
	divider->in = clustering;
	divider->labels = labels;
	divider->count_min = MAX(CLUSTER_COUNT_MIN, (size_t)(CLUSTER_SHARE_MIN * (double)count));
	divider->members = NEW(uint32_t, count);
	divider->bins = NEW(uint16_t, count * clustering->dimension_count);
	for (size_t dimension = 0; dimension < clustering->dimension_count; dimension++) {
		for (size_t i = 0; i < count; i++)
			divider->bins[dimension * count + i] =
				bin_of(&clustering->dimensions[dimension], i);
	}

	size_t cluster_count = divide(divider);
	free(divider->bins);
	free(divider->members);
	free(divider);
	return cluster_count;
}
