/* The latencies of all requests since the start, per group, whichever points were on. Counts, means
 * and extremes are exact; quantiles come from a bounded, even sample. A zeroed one is ready. */
#pragma once

#include "analysis/variance/judge.h"

struct totals {
	VEC(struct group_total) groups;
	struct map index;
	double weight;
	struct population population;
	double population_weight; /* when that was worked out */
};

void totals_add(struct totals *totals, const struct symbol *group, const struct request *request);
void totals_free(struct totals *totals);

struct population totals_population(struct totals *totals);
/* Puts the totals into the report's groups, and adds the groups that it lacks. */
void totals_fill_groups(const struct totals *totals, struct report *report);
