/* The subtotals that advice keeps for a plan's aggregates. SUM(x) and AVERAGE(x) share one, and so
 * do all quantiles of x. A COUNT of tuples needs none, since every group is counted. */
#pragma once

#include "query/plan.h"

#define CELL_NONE UINT32_MAX

struct cell {
	enum subtotal_kind kind;
	const struct expr *operand;
};

struct cells {
	struct cell items[PLAN_COLUMNS_MAX];
	uint32_t count;
	uint32_t of_aggregate[PLAN_COLUMNS_MAX];
};

struct cells cells_of_plan(const struct plan *plan);
