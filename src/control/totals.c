#include "control/totals.h"

#include <math.h>

#include "analysis/edges/grouping.h"

#define KEPT_MAX 8192
#define POPULATION_SAMPLE 256 /* per group */
#define POPULATION_GROWTH 1.1

struct kept {
	double latency_ns, weight;
	uint64_t lot; /* its luck in thinning */
};

struct group_total {
	const struct symbol *name;
	uint64_t count, errors;
	double weight, mean_ns, squares, min_ns, max_ns;
	uint64_t lot_limit; /* halved whenever too many are kept */
	VEC(struct kept) kept;
};

static struct group_total *find_total(struct totals *totals, const struct symbol *name)
{
	if (totals->groups.count >= GROUPS_MAX &&
	    map_get(&totals->index, name->hash, 0) == MAP_MISSING)
		name = SYMBOL(OVERFLOW_GROUP_NAME);
	uint32_t index = map_get_or_add(&totals->index, name->hash, 0, totals->groups.count);
	struct group_total fresh = { .name = name, .min_ns = INFINITY, .lot_limit = UINT64_MAX };
	if (index >= totals->groups.count)
		vec_push(&totals->groups, fresh);
	return &totals->groups.items[index];
}

static void keep(struct group_total *total, struct kept fresh)
{
	if (fresh.lot <= total->lot_limit)
		vec_push(&total->kept, fresh);
	if (total->kept.count <= KEPT_MAX)
		return;
	total->lot_limit /= 2;
	size_t count = 0;
	vec_for_each(kept, &total->kept) {
		if (kept->lot <= total->lot_limit)
			total->kept.items[count++] = *kept;
	}
	total->kept.count = count;
}

void totals_add(struct totals *totals, const struct symbol *group, const struct request *request)
{
	struct group_total *total = find_total(totals, group);
	double latency_ns = request->latency_ns;
	double weight = request->trace->weight;
	totals->weight += weight;
	total->count++;
	total->errors += request_has_failed(request);
	total->min_ns = fmin(total->min_ns, latency_ns);
	total->max_ns = fmax(total->max_ns, latency_ns);

	/* West's weighted form of Welford's update. */
	double deviation = latency_ns - total->mean_ns;
	total->weight += weight;
	total->mean_ns += deviation * weight / total->weight;
	total->squares += weight * deviation * (latency_ns - total->mean_ns);
	keep(total, (struct kept){ latency_ns, weight, hash_pair(total->count, 0) });
}

void totals_free(struct totals *totals)
{
	vec_for_each(total, &totals->groups)
		vec_free(&total->kept);
	vec_free(&totals->groups);
	map_free(&totals->index);
}

/* At most about `limit` of those kept, weighted to stand for the whole group. */
static void append_kept(struct sample_list *out, const struct group_total *total, size_t limit)
{
	size_t stride = total->kept.count / limit + 1;
	double weight = 0;
	for (size_t i = 0; i < total->kept.count; i += stride)
		weight += total->kept.items[i].weight;
	for (size_t i = 0; i < total->kept.count; i += stride) {
		const struct kept *kept = &total->kept.items[i];
		sample_list_add(out, kept->latency_ns, kept->weight * total->weight / weight);
	}
}

struct population totals_population(struct totals *totals)
{
	if (totals->weight <= POPULATION_GROWTH * totals->population_weight)
		return totals->population;
	bool has_real_work = false;
	vec_for_each(total, &totals->groups)
		has_real_work |= !naming_is_housekeeping(total->name);
	struct sample_list latencies = { 0 };
	vec_for_each(total, &totals->groups) {
		if (!has_real_work || !naming_is_housekeeping(total->name))
			append_kept(&latencies, total, POPULATION_SAMPLE);
	}
	totals->population_weight = totals->weight;
	totals->population = population_of(sample_list_view(&latencies));
	sample_list_free(&latencies);
	return totals->population;
}

static struct latency_summary summarize(const struct group_total *total)
{
	struct sample_list latencies = { 0 };
	append_kept(&latencies, total, KEPT_MAX + 1);
	struct latency_summary summary = latency_summarize(sample_list_view(&latencies));
	sample_list_free(&latencies);
	if (total->kept.count == total->count)
		return summary;

	summary.count = total->count;
	summary.mean_ns = total->mean_ns;
	summary.cov = sqrt(total->squares / total->weight) / fmax(total->mean_ns, 1);
	summary.min_ns = total->min_ns;
	summary.max_ns = total->max_ns;
	return summary;
}

static int compare_counts(const void *left, const void *right)
{
	const struct group_total *a = left;
	const struct group_total *b = right;
	int order = COMPARE(b->count, a->count);
	return order ? order : strcmp(a->name->text, b->name->text);
}

/* Appends the group with what `recent` knows of it: where its time goes, and its subgroups. */
static void append_group(struct report *report, const struct group_total *total,
                         const struct report *recent)
{
	uint32_t position = report->groups.count;
	vec_push(&report->groups, (struct group){ .name = total->name, .parent = GROUP_NONE });
	vec_for_each(group, &recent->groups) {
		if (group->parent == GROUP_NONE && group->name == total->name) {
			report->groups.items[position] = *group;
		} else if (group->parent != GROUP_NONE &&
		           recent->groups.items[group->parent].name == total->name) {
			vec_push(&report->groups, *group);
			vec_last(&report->groups)->parent = position;
		}
	}
	struct group *whole = &report->groups.items[position];
	double recent_mean_ns = whole->latency.mean_ns;
	whole->latency = summarize(total);
	whole->errors = total->errors;
	for (size_t i = 0; i < whole->sink_count; i++)
		whole->sinks[i].mean_ns *= whole->latency.mean_ns / fmax(recent_mean_ns, 1);
}

void totals_fill_groups(const struct totals *totals, struct report *report)
{
	struct report recent = { .groups = report->groups };
	report->groups = (__typeof__(report->groups)){ 0 };
	size_t count = totals->groups.count;
	struct group_total *ranked = memory_duplicate(totals->groups.items, count, sizeof(*ranked));
	array_sort(ranked, count, sizeof(*ranked), compare_counts);
	for (size_t i = 0; i < count; i++)
		append_group(report, &ranked[i], &recent);
	free(ranked);
	report_free(&recent);
}
