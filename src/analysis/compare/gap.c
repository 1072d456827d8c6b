#include "analysis/compare/gap.h"

#include <math.h>

#include "analysis/compare/call_tree.h"
#include "stats/exact.h"
#include "stats/significance.h"

#define DIFFERENCES_MAX 1000
#define Z_FOR_95_PERCENT 1.96

static double *figure_of(struct figures *figures, enum side side)
{
	return side == SIDE_BEFORE ? &figures->before : &figures->after;
}

static void summarize_side(const struct study *study, enum side side, struct side_summary *out)
{
	struct sample_list latencies = { 0 };
	double error_weight = 0;
	vec_for_each(stratum, &study->sides->strata) {
		latencies_add(&latencies, &stratum->members[side]);
		vec_for_each(member, &stratum->members[side]) {
			out->errors += request_has_failed(*member);
			error_weight += request_has_failed(*member) ? (*member)->trace->weight : 0;
		}
	}
	if (latencies.values.count) {
		out->latency = latency_summarize(sample_list_view(&latencies));
		out->error_rate = error_weight / out->latency.weight;
	}
	sample_list_free(&latencies);
}

static void compare_failures(struct comparison *comparison)
{
	struct proportion before = { comparison->before.errors, comparison->before.latency.count };
	struct proportion after = { comparison->after.errors, comparison->after.latency.count };
	comparison->failures_p_value = hypergeometric_tail(after, before);
	comparison->fails_more = comparison->failures_p_value < STUDY_ALPHA &&
	                         comparison->after.error_rate > comparison->before.error_rate;
}

/* Also adds the variance of its two means to *variance. */
static struct group_comparison compare_group(const struct study *study,
                                             const struct stratum *stratum, double *variance)
{
	struct group_comparison group = { .name = stratum->name };
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (!stratum->members[side].count)
			continue;
		struct sample_list latencies = { 0 };
		latencies_add(&latencies, &stratum->members[side]);
		struct sample sample = sample_list_view(&latencies);
		struct moments moments = sample_moments(sample);
		*figure_of(&group.count, side) = (double)sample.count;
		*figure_of(&group.share, side) = moments.weight / study->weights[side];
		*figure_of(&group.mean_ns, side) = moments.mean;
		double count = independent_count(sample_effective_count(sample),
		                                 sample_autocorrelation(sample));
		*variance += moments.variance / fmax(count - 1, 1);
		sample_list_free(&latencies);
	}
	return group;
}

static double midpoint(struct figures figures)
{
	return (figures.before + figures.after) / 2;
}

/* The changes of share sum to 0, so any one latency can be taken off all strata. Taking off the
 * usual one credits a stratum only for being slower or faster than that. */
static double mix_part_ns(const struct group_comparison *group, bool is_comparable, double usual_ns)
{
	if (is_comparable)
		return figures_change(group->share) * (midpoint(group->mean_ns) - usual_ns);
	return group->share.after * (group->mean_ns.after - usual_ns) -
	       group->share.before * (group->mean_ns.before - usual_ns);
}

static bool share_changed(const struct comparison *comparison, const struct group_comparison *group,
                          size_t group_count)
{
	struct proportion before = { (size_t)group->count.before,
		                     comparison->before.latency.count };
	struct proportion after = { (size_t)group->count.after, comparison->after.latency.count };
	return fisher_p_value(before, after) < STUDY_ALPHA / (double)group_count;
}

static void compare_groups(const struct study *study, struct comparison *comparison)
{
	double usual_ns = comparison->before.latency.mean_ns;
	double gap_variance = 0;
	vec_for_each(stratum, &study->sides->strata) {
		double variance = 0;
		struct group_comparison group = compare_group(study, stratum, &variance);
		group.mix_ns = mix_part_ns(&group, stratum_is_comparable(stratum), usual_ns);
		comparison->mix_ns += group.mix_ns;
		comparison->mix_changed |=
			share_changed(comparison, &group, study->sides->strata.count);
		if (stratum_is_comparable(stratum))
			gap_variance += variance * midpoint(group.share) * midpoint(group.share);
		vec_push(&comparison->groups, group);
	}
	comparison->margin_ns = Z_FOR_95_PERCENT * sqrt(gap_variance);
}

/* Each edge's mean time on the critical path, under the common mix. The caller frees them. */
static struct figures *time_edges(const struct study *study, const struct comparison *comparison)
{
	const struct edge_table *table = study->table;
	struct figures *edges = NEW(struct figures, table->edges.count);
	for (size_t i = 0; i < table->requests.count; i++) {
		const struct request *request = &table->requests.items[i];
		struct label label = study->labels[i];
		if (label.side == SIDE_NEITHER)
			continue;
		struct figures share = comparison->groups.items[label.stratum].share;
		double weight = request->trace->weight / study->weights[label.side] *
		                midpoint(share) / *figure_of(&share, label.side);
		request_for_each_critical_piece(piece, request)
			*figure_of(&edges[piece->edge], label.side) += weight * piece->time_ns;
	}
	return edges;
}

static int compare_differences(const void *left, const void *right)
{
	const struct difference *a = left;
	const struct difference *b = right;
	int order = COMPARE(fabs(figures_change(b->time_ns)), fabs(figures_change(a->time_ns)));
	return order ? order : COMPARE(a->context, b->context);
}

/* The edges of one site in one context go together, as a new call would rename those around it. */
static void list_differences(const struct edge_table *table, const struct figures *times,
                             struct comparison *comparison)
{
	struct map positions = { 0 };
	for (size_t i = 0; i < table->edges.count; i++) {
		struct edge edge = table->edges.items[i];
		if (times[i].before <= 0 && times[i].after <= 0)
			continue;
		uint32_t position = map_get_or_add(&positions, edge.context, edge.site,
		                                   comparison->differences.count);
		if (position >= comparison->differences.count)
			vec_push(&comparison->differences,
			         (struct difference){ .place = edge_table_place(table, edge.site),
			                              .context = edge.context });
		comparison->differences.items[position].time_ns.before += times[i].before;
		comparison->differences.items[position].time_ns.after += times[i].after;
	}
	map_free(&positions);

	vec_sort(&comparison->differences, compare_differences);
	comparison->differences.count = MIN(comparison->differences.count, DIFFERENCES_MAX);
	vec_for_each(context, &table->contexts)
		vec_push(&comparison->callers,
		         (struct caller){ edge_table_frame(table, context->operation),
		                          context->parent });
}

/* What the listed differences leave of the like-for-like gap: smaller ones, and accepted time. */
static double rest_ns(const struct study *study, const struct comparison *comparison)
{
	double rest = 0;
	for (size_t i = 0; i < comparison->groups.count; i++) {
		const struct group_comparison *group = &comparison->groups.items[i];
		if (stratum_is_comparable(&study->sides->strata.items[i]))
			rest += midpoint(group->share) * figures_change(group->mean_ns);
	}
	vec_for_each(difference, &comparison->differences)
		rest -= figures_change(difference->time_ns);
	return rest;
}

void gap_explain(const struct study *study, struct comparison *comparison)
{
	summarize_side(study, SIDE_BEFORE, &comparison->before);
	summarize_side(study, SIDE_AFTER, &comparison->after);
	if (!comparison_has_both_sides(comparison))
		return;
	compare_failures(comparison);
	comparison->gap_ns = comparison->after.latency.mean_ns - comparison->before.latency.mean_ns;
	compare_groups(study, comparison);
	struct figures *times = time_edges(study, comparison);
	list_differences(study->table, times, comparison);
	call_tree_list(study->table, times, comparison);
	free(times);
	comparison->rest_ns = rest_ns(study, comparison);
}
