#include "analysis/variance/spread.h"

#define ENCLOSED_SHARE_MIN 0.6

static void time_members(struct spread *spread, const struct cohort *cohort, uint32_t context)
{
	const struct edge_table *table = cohort->table;
	for (size_t member = 0; member < cohort->count; member++) {
		request_for_each_critical_piece(piece, cohort->members[member]) {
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
	struct contribution *enclosed = cohort_contexts(cohort);
	uint32_t context = cohort->members[0]->contexts[0];
	for (uint32_t i = 0; i < table->contexts.count; i++)
		context = enclosed[i].variance_share >= ENCLOSED_SHARE_MIN ? i : context;

	struct spread spread = { 0 };
	spread.suspect = (struct suspect){
		.site.variance_share = enclosed[context].variance_share,
		.place.operation =
			edge_table_frame(table, table->contexts.items[context].operation),
		.critical_ns = NEW(double, cohort->count),
		.taken_ns = NEW(double, cohort->count),
	};
	free(enclosed);
	time_members(&spread, cohort, context);
	suspect_score(&spread.suspect, cohort);
	return spread;
}
