#include "analysis/variance/describe.h"

#include "analysis/waits/waits.h"

#define DOMINANT_PART 0.6

static void describe_stack(struct finding *finding, const struct edge_table *table,
                           uint32_t context)
{
	VEC(struct frame) frames = { 0 }; /* innermost first */
	if (finding->place.callee.name && frame_equals(finding->blamed, finding->place.callee))
		vec_push(&frames, finding->blamed);
	for (; context != INDEX_NONE; context = table->contexts.items[context].parent)
		vec_push(&frames,
		         edge_table_frame(table, table->contexts.items[context].operation));

	finding_set_stack(finding, frames.items, frames.count);
	vec_free(&frames);
}

static void describe_source(struct finding *finding, const struct edge_table *table,
                            const struct request *request)
{
	for (uint32_t i = 0; i <= request->trace->spans[0].descendants; i++) {
		if (!frame_equals(edge_table_frame(table, request_operation(table, request, i)),
		                  finding->blamed))
			continue;
		finding_set_source(finding, &request->trace->spans[i]);
		return;
	}
}

static void describe_examples(struct finding *finding, const struct cohort *cohort,
                              const struct suspect *suspect)
{
	size_t *order = sample_order(sample_with(cohort->latency, suspect->critical_ns));
	describe_source(finding, cohort->table, cohort->members[order[cohort->count - 1]]);
	for (size_t rank = cohort->count;
	     rank-- > 0 && finding->example_count < FINDING_EXAMPLES_MAX;) {
		const struct request *request = cohort->members[order[rank]];
		finding->examples[finding->example_count++] = (struct example){
			.trace = trace_text(request->trace),
			.latency_ns = request->latency_ns,
			.place_ns = suspect->critical_ns[order[rank]],
		};
	}
	free(order);
}

void describe_in_context(struct finding *finding, const struct cohort *cohort,
                         const struct suspect *suspect, uint32_t context)
{
	finding->place = suspect->place;
	finding->calls = suspect->site.calls;
	finding->usual_ns = suspect->usual_ns;
	finding->tail_ns = suspect->tail_ns;
	finding->tail_share = suspect->tail_share;
	describe_stack(finding, cohort->table, context);
	describe_examples(finding, cohort, suspect);

	struct locus locus = { suspect->site.index, finding->is_spread ? context : INDEX_NONE };
	finding->wait =
		waits_summarize(cohort, locus, suspect->critical_ns, finding->kind == FINDING_SLOW);
}

uint32_t describe_suspect(struct finding *finding, const struct cohort *cohort,
                          const struct suspect *suspect)
{
	const struct edge_table *table = cohort->table;
	bool by_mean = finding->kind == FINDING_SLOW;
	contribution_list edges = cohort_edges_of_site(cohort, suspect->site.index);
	vec_sort(&edges, by_mean ? contribution_compare_means : contribution_compare_shares);
	struct contribution largest = edges.items[0];
	vec_for_each(other, &edges)
		finding->has_children |= table->edges.items[other->index].after != INDEX_NONE;
	vec_free(&edges);

	struct edge edge = table->edges.items[largest.index];
	bool dominates =
		by_mean ? largest.mean_ns >= DOMINANT_PART * suspect->site.mean_ns
			: largest.variance_share >= DOMINANT_PART * suspect->site.variance_share;
	if (dominates && !suspect->place.callee.name) {
		finding->after = edge_table_frame(table, edge.after);
		finding->before = edge_table_frame(table, edge.before);
	}
	describe_in_context(finding, cohort, suspect, edge.context);
	return largest.index;
}

void describe_companions(struct finding *finding, const struct cohort *cohort,
                         const struct suspects *suspects, const struct cluster *cluster)
{
	struct sample times = sample_with(cohort->latency, cluster->leader->taken_ns);
	for (size_t i = 0; i < suspects->count && finding->companion_count < FINDING_COMPANIONS_MAX;
	     i++) {
		const struct suspect *other = &suspects->items[i];
		if (!cluster->members[i] || other == cluster->leader)
			continue;
		finding->companions[finding->companion_count++] = (struct companion){
			.place = other->place,
			.share = other->share,
			.correlation = cluster->correlations[i],
			.covariance_share = 2 * sample_covariance(times, other->taken_ns) /
			                    cohort->moments.variance,
		};
	}
}
