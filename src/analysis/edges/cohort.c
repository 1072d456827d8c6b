#include "analysis/edges/cohort.h"

#include <math.h>

struct cohort cohort_make(const struct edge_table *table, const request_list *members)
{
	size_t count = members->count;
	double *values = NEW(double, count);
	double *weights = NEW(double, count);
	struct cohort cohort = {
		.table = table,
		.members = memory_duplicate(members->items, count, sizeof(*members->items)),
		.count = count,
		.latency = { values, weights, count },
	};
	for (size_t i = 0; i < count; i++) {
		values[i] = members->items[i]->ignored_ns;
		weights[i] = members->items[i]->trace->weight;
	}
	double mean_ignored_ns = sample_moments(cohort.latency).mean;
	for (size_t i = 0; i < count; i++)
		values[i] = members->items[i]->latency_ns - values[i] + mean_ignored_ns;

	cohort.moments = sample_moments(cohort.latency);
	cohort.order = sample_order(cohort.latency);
	cohort.median_ns = sample_ordered_quantile(cohort.latency, cohort.order, 0.5);
	return cohort;
}

struct cohort cohort_of_all(const struct edge_table *table)
{
	request_list all = edge_table_list_requests(table);
	struct cohort cohort = cohort_make(table, &all);
	vec_free(&all);
	return cohort;
}

void cohort_free(struct cohort *cohort)
{
	free(cohort->members);
	free((void *)cohort->latency.values);
	free((void *)cohort->latency.weights);
	free(cohort->order);
}

void latencies_add(struct sample_list *latencies, const request_list *requests)
{
	vec_for_each(request, requests)
		sample_list_add(latencies, (*request)->latency_ns, (*request)->trace->weight);
}

struct latency_summary latency_summarize(struct sample latency)
{
	struct moments moments = sample_moments(latency);
	size_t *order = sample_order(latency);
	struct latency_summary summary = {
		.count = latency.count,
		.weight = moments.weight,
		.mean_ns = moments.mean,
		.cov = moments_cov(moments),
		.min_ns = sample_ordered_quantile(latency, order, 0),
		.p50_ns = sample_ordered_quantile(latency, order, 0.5),
		.p99_ns = sample_ordered_quantile(latency, order, 0.99),
		.max_ns = latency.count ? latency.values[order[latency.count - 1]] : 0,
	};
	free(order);

	double lowest_ns = fmax(summary.min_ns, 1);
	double range = log(fmax(summary.max_ns, 1) / lowest_ns);
	for (size_t i = 0; i < latency.count; i++) {
		double position =
			range > 0 ? log(fmax(latency.values[i], 1) / lowest_ns) / range : 0;
		size_t bin = MIN((size_t)(position * HISTOGRAM_BINS), HISTOGRAM_BINS - 1);
		summary.histogram[bin] += latency.weights[i];
	}
	return summary;
}

struct latency_summary cohort_summarize(const struct cohort *cohort)
{
	double *values = NEW(double, cohort->count);
	for (size_t i = 0; i < cohort->count; i++)
		values[i] = cohort->members[i]->latency_ns;
	struct latency_summary summary = latency_summarize(sample_with(cohort->latency, values));
	free(values);
	return summary;
}

/* A covariance with the latency is linear in the other side, so pieces add up one by one. */
static void contribute(struct contribution *to, const struct cohort *cohort, size_t member,
                       const struct piece *piece)
{
	double weight = cohort->latency.weights[member] / cohort->moments.weight;
	double deviation = cohort->latency.values[member] - cohort->moments.mean;
	to->mean_ns += weight * piece->time_ns;
	to->calls += piece->segment.before == SPAN_NONE ? weight : 0;
	if (cohort->moments.variance > 0)
		to->variance_share +=
			weight * piece->time_ns * deviation / cohort->moments.variance;
}

static contribution_list contributions(const struct cohort *cohort, bool by_edge,
                                       uint32_t only_site)
{
	contribution_list list = { 0 };
	struct map positions = { 0 };
	for (size_t member = 0; member < cohort->count; member++) {
		request_for_each_critical_piece(piece, cohort->members[member]) {
			uint32_t site = piece_site(cohort->table, piece);
			if (only_site != INDEX_NONE && site != only_site)
				continue;
			uint32_t index = by_edge ? piece->edge : site;
			uint32_t position = map_get_or_add(&positions, index, 0, list.count);
			if (position >= list.count)
				vec_push(&list, (struct contribution){ .index = index });
			contribute(&list.items[position], cohort, member, piece);
		}
	}
	map_free(&positions);
	return list;
}

contribution_list cohort_sites(const struct cohort *cohort)
{
	return contributions(cohort, false, INDEX_NONE);
}

contribution_list cohort_edges(const struct cohort *cohort)
{
	return contributions(cohort, true, INDEX_NONE);
}

contribution_list cohort_edges_of_site(const struct cohort *cohort, uint32_t site)
{
	return contributions(cohort, true, site);
}

struct contribution *cohort_contexts(const struct cohort *cohort)
{
	const struct edge_table *table = cohort->table;
	struct contribution *contexts = NEW(struct contribution, table->contexts.count);
	for (size_t member = 0; member < cohort->count; member++) {
		request_for_each_critical_piece(piece, cohort->members[member]) {
			uint32_t context = table->edges.items[piece->edge].context;
			contribute(&contexts[context], cohort, member, piece);
		}
	}
	/* A context is numbered after its caller, so this adds up from the leaves. */
	for (uint32_t i = table->contexts.count; i-- > 0;) {
		uint32_t parent = table->contexts.items[i].parent;
		contexts[i].index = i;
		if (parent == INDEX_NONE)
			continue;
		contexts[parent].mean_ns += contexts[i].mean_ns;
		contexts[parent].variance_share += contexts[i].variance_share;
	}
	return contexts;
}

int contribution_compare_means(const void *left, const void *right)
{
	const struct contribution *a = left;
	const struct contribution *b = right;
	int order = COMPARE(b->mean_ns, a->mean_ns);
	return order ? order : COMPARE(a->index, b->index);
}

int contribution_compare_shares(const void *left, const void *right)
{
	const struct contribution *a = left;
	const struct contribution *b = right;
	int order = COMPARE(b->variance_share, a->variance_share);
	return order ? order : COMPARE(a->index, b->index);
}

struct group cohort_as_group(const struct cohort *cohort, const struct symbol *name,
                             uint32_t parent)
{
	struct group group = {
		.name = name,
		.parent = parent,
		.latency = cohort_summarize(cohort),
	};
	for (size_t i = 0; i < cohort->count; i++)
		group.errors += request_has_failed(cohort->members[i]);

	contribution_list sites = cohort_sites(cohort);
	vec_sort(&sites, contribution_compare_means);
	for (size_t i = 0; i < MIN(sites.count, TIME_SINKS_MAX); i++) {
		group.sinks[group.sink_count++] = (struct time_sink){
			.place = edge_table_place(cohort->table, sites.items[i].index),
			.mean_ns = sites.items[i].mean_ns,
			.calls = sites.items[i].calls,
			.variance_share = sites.items[i].variance_share,
		};
	}
	vec_free(&sites);
	return group;
}
