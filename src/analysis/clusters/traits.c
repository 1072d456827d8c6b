#include "analysis/clusters/traits.h"

#include <math.h>

#define VALUES_MAX 256 /* enough for quartiles */
#define SEPARATION_MIN 2

struct ranked_trait {
	size_t metric;
	double median, baseline_median;
	double rank;
};

static struct quartiles quartiles_of(const double *values, const member_list *members)
{
	double picked[VALUES_MAX];
	struct sample sample = { .values = picked };
	size_t runs = MIN(members->count, VALUES_MAX);
	for (size_t run = 0; run < runs; run++) {
		double value = values[members->items[run * members->count / runs]];
		if (!isnan(value))
			picked[sample.count++] = value;
	}
	if (!sample.count)
		return (struct quartiles){ NAN, NAN, NAN };
	size_t *order = sample_order(sample);
	struct quartiles quartiles = {
		.lower = picked[order[sample.count / 4]],
		.median = picked[order[sample.count / 2]],
		.upper = picked[order[sample.count * 3 / 4]],
	};
	free(order);
	return quartiles;
}

struct quartiles *cluster_quartiles(const struct metrics *metrics, const member_list *members)
{
	struct quartiles *quartiles = NEW(struct quartiles, metrics->dimensions.count);
	for (size_t i = 0; i < metrics->dimensions.count; i++)
		quartiles[i] = quartiles_of(metrics->dimensions.items[i].values, members);
	return quartiles;
}

/* The distance between the medians, in the spreads that face each other. */
static double separation(const struct dimension *dimension, struct quartiles a, struct quartiles b)
{
	struct quartiles low = a.median < b.median ? a : b;
	struct quartiles high = a.median < b.median ? b : a;
	double spread = low.upper - low.median + high.median - high.lower;
	return (high.median - low.median) / (spread + dimension->resolution + dimension->step);
}

/* Places by their time, then the other metrics by how clearly they differ. */
static double rank_of(const struct metric_label *label, double difference, double clarity)
{
	return label->name ? -1 / clarity : fabs(difference);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_trait *a = left;
	const struct ranked_trait *b = right;
	int order = COMPARE(b->rank, a->rank);
	return order ? order : COMPARE(a->metric, b->metric);
}

static struct cluster_trait describe_trait(const struct ranked_trait *trait,
                                           const struct metric_label *label, struct arena *arena)
{
	struct buffer name = { 0 };
	if (label->name)
		buffer_append(&name, slice_of(label->name));
	else
		place_describe(&name, label->place);
	struct cluster_trait described = {
		.metric = arena_string(arena, buffer_slice(&name)),
		.place = label->place,
		.is_time = label->is_time,
		.median = trait->median,
		.baseline_median = trait->baseline_median,
	};
	buffer_free(&name);
	return described;
}

void cluster_find_traits(struct request_cluster *cluster, const struct metrics *metrics,
                         const member_list *members, const struct quartiles *baseline,
                         struct arena *arena)
{
	VEC(struct ranked_trait) traits = { 0 };
	for (size_t i = 0; i < metrics->dimensions.count; i++) {
		const struct dimension *dimension = &metrics->dimensions.items[i];
		struct quartiles own = quartiles_of(dimension->values, members);
		struct quartiles usual = baseline[i];
		double clarity = separation(dimension, own, usual);
		if (dimension->is_last_resort || isnan(clarity) || clarity < SEPARATION_MIN)
			continue;
		double rank =
			rank_of(&metrics->labels.items[i], own.median - usual.median, clarity);
		vec_push(&traits, (struct ranked_trait){ i, own.median, usual.median, rank });
	}
	vec_sort(&traits, compare_ranks);
	vec_for_each(trait, &traits) {
		if (cluster->trait_count < CLUSTER_TRAITS_MAX)
			cluster->traits[cluster->trait_count++] =
				describe_trait(trait, &metrics->labels.items[trait->metric], arena);
	}
	vec_free(&traits);
}
