#include "store/embedded/tally.h"

#include <math.h>

static uint32_t find_group(struct tally *tally, const struct group_summary *part)
{
	uint64_t split = 0;
	if (tally->splits_groups)
		split = hash_pair(part->service->hash, part->operation->hash);
	uint32_t fresh = tally->summaries.groups.count;
	uint32_t number = map_get_or_add(&tally->groups, (uintptr_t)part->group, split, fresh);
	if (number != fresh)
		return number;

	struct group_summary summary = {
		.group = part->group,
		.service = part->service,
		.operation = part->operation,
		.min_ns = INT64_MAX,
		.max_ns = INT64_MIN,
		.first_start_ns = INT64_MAX,
		.last_start_ns = INT64_MIN,
	};
	for (size_t i = 0; i < tally->request.step_count; i++)
		vec_push(&summary.series, (struct series_step){ 0 });
	vec_push(&tally->summaries.groups, summary);
	vec_push(&tally->squares, 0);
	return number;
}

static double share_of(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static void add_to_step(struct series_step *step, const struct group_summary *part)
{
	step->count += part->count;
	step->failed_count += part->failed_count;
	step->weight += part->weight;
	step->mean_ns += (part->mean_ns - step->mean_ns) * share_of(part->weight, step->weight);
	step->max_ns = MAX(step->max_ns, part->max_ns);
}

/* The update of Chan, Golub and LeVeque, which never subtracts two large sums. */
static void add_moments(struct group_summary *sum, double *squares,
                        const struct group_summary *part)
{
	double deviation = part->cov * part->mean_ns;
	double gap = part->mean_ns - sum->mean_ns;
	double share = share_of(part->weight, sum->weight + part->weight);
	*squares += deviation * deviation * part->weight + gap * gap * sum->weight * share;
	sum->mean_ns += gap * share;
	sum->weight += part->weight;
}

static void add_buckets(struct tally *tally, uint32_t number, const struct group_summary *part)
{
	struct group_summary *sum = &tally->summaries.groups.items[number];
	vec_for_each(bucket, &part->histogram) {
		uint32_t fresh = sum->histogram.count;
		uint32_t place = map_get_or_add(&tally->buckets, number, bucket->index, fresh);
		if (place == fresh)
			vec_push(&sum->histogram,
			         (struct histogram_bucket){ .index = bucket->index });
		sum->histogram.items[place].count += bucket->count;
		sum->histogram.items[place].weight += bucket->weight;
	}
}

size_t tally_step_of(const struct tally *tally, int64_t start_ns)
{
	const struct summary_request *request = &tally->request;
	if (!request->step_count)
		return 0;
	return ((uint64_t)start_ns - request->filter.range.since_ns) / summary_step_ns(request);
}

void tally_add_summary(struct tally *tally, const struct group_summary *part)
{
	uint32_t number = find_group(tally, part);
	struct group_summary *sum = &tally->summaries.groups.items[number];
	sum->count += part->count;
	sum->failed_count += part->failed_count;
	sum->span_count += part->span_count;
	sum->failed_weight += part->failed_weight;
	sum->min_ns = MIN(sum->min_ns, part->min_ns);
	sum->max_ns = MAX(sum->max_ns, part->max_ns);
	sum->first_start_ns = MIN(sum->first_start_ns, part->first_start_ns);
	sum->last_start_ns = MAX(sum->last_start_ns, part->last_start_ns);
	add_moments(sum, &tally->squares.items[number], part);
	add_buckets(tally, number, part);
	if (sum->series.count)
		add_to_step(&sum->series.items[tally_step_of(tally, part->first_start_ns)], part);
}

void tally_add_row(struct tally *tally, const struct request_row *row)
{
	struct histogram_bucket bucket = { histogram_index(row->duration_ns), 1, row->weight };
	struct group_summary part = {
		.group = row->group,
		.service = row->service,
		.operation = row->operation,
		.count = 1,
		.failed_count = row->has_failed,
		.span_count = row->span_count,
		.weight = row->weight,
		.failed_weight = row->has_failed ? row->weight : 0,
		.mean_ns = (double)row->duration_ns,
		.cov = 0,
		.min_ns = row->duration_ns,
		.max_ns = row->duration_ns,
		.first_start_ns = row->start_ns,
		.last_start_ns = row->start_ns,
		.histogram = { &bucket, 1, 1 },
		.series = { NULL, 0, 0 },
	};
	tally_add_summary(tally, &part);
}

struct group_summaries tally_finish(struct tally *tally)
{
	for (size_t i = 0; i < tally->squares.count; i++) {
		struct group_summary *sum = &tally->summaries.groups.items[i];
		double deviation = sqrt(share_of(tally->squares.items[i], sum->weight));
		sum->cov = share_of(deviation, sum->mean_ns);
		group_summary_sort_histogram(sum);
	}
	vec_free(&tally->squares);
	map_free(&tally->groups);
	map_free(&tally->buckets);
	return tally->summaries;
}
