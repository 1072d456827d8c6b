#include "analysis/variance/spread.h"

#define ENCLOSED_SHARE_MIN 0.6

/* Per context, the share of the variance in it and beneath it. */
static double *enclosed_shares(const struct cohort *cohort)
{
	const struct edge_table *table = cohort->table;
	double *shares = NEW(double, table->contexts.count);
	contribution_list edges = cohort_edges(cohort);
	vec_for_each(edge, &edges)
		shares[table->edges.items[edge->index].context] += edge->variance_share;
	vec_free(&edges);

	/* A context is numbered after its caller, so this adds up from the leaves. */
	for (size_t i = table->contexts.count; i-- > 0;) {
		if (table->contexts.items[i].parent != INDEX_NONE)
			shares[table->contexts.items[i].parent] += shares[i];
	}
	return shares;
}

static void time_members(struct spread *spread, const struct cohort *cohort, uint32_t context)
{
	const struct edge_table *table = cohort->table;
	for (size_t member = 0; member < cohort->count; member++) {
		const struct request *request = cohort->members[member];
		for (uint32_t i = 0; i < request->piece_count && !request->pieces[i].segment.branch;
		     i++) {
			const struct piece *piece = &request->pieces[i];
			uint32_t own = table->edges.items[piece->edge].context;
			if (own == context)
				spread->edge = piece->edge;
			if (context_is_within(table, own, context))
				spread->suspect.critical_ns[member] += piece->time_ns;
		}
		spread->suspect.taken_ns[member] = spread->suspect.critical_ns[member];
	}
}

struct spread spread_find(const struct cohort *cohort)
{
	const struct edge_table *table = cohort->table;
	double *shares = enclosed_shares(cohort);
	uint32_t context = cohort->members[0]->contexts[0];
	for (uint32_t i = 0; i < table->contexts.count; i++)
		context = shares[i] >= ENCLOSED_SHARE_MIN ? i : context;

	struct spread spread = { 0 };
	spread.suspect = (struct suspect){
		.site.variance_share = shares[context],
		.place.operation =
			edge_table_frame(table, table->contexts.items[context].operation),
		.critical_ns = NEW(double, cohort->count),
		.taken_ns = NEW(double, cohort->count),
	};
	free(shares);
	time_members(&spread, cohort, context);
	suspect_score(&spread.suspect, cohort);
	return spread;
}
