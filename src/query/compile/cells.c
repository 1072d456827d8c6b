#include "query/compile/cells.h"

_Static_assert(PLAN_COLUMNS_MAX <= CODE_AGGREGATES_MAX, "advice has room for every aggregate");

static const enum subtotal_kind kind_for[] = {
	[AGGREGATE_COUNT] = SUBTOTAL_COUNT, [AGGREGATE_SUM] = SUBTOTAL_SUM,
	[AGGREGATE_MIN] = SUBTOTAL_MIN,     [AGGREGATE_MAX] = SUBTOTAL_MAX,
	[AGGREGATE_AVERAGE] = SUBTOTAL_SUM, [AGGREGATE_QUANTILE] = SUBTOTAL_QUANTILES,
};

static uint32_t find_or_add(struct cells *cells, struct cell cell)
{
	for (uint32_t i = 0; i < cells->count; i++) {
		const struct cell *known = &cells->items[i];
		if (known->kind == cell.kind && plan_same_expr(known->operand, cell.operand))
			return i;
	}
	cells->items[cells->count] = cell;
	return cells->count++;
}

struct cells cells_of_plan(const struct plan *plan)
{
	struct cells cells = { 0 };
	for (uint32_t i = 0; i < plan->aggregate_count; i++) {
		const struct plan_aggregate *aggregate = &plan->aggregates[i];
		struct cell cell = { kind_for[aggregate->kind], aggregate->operand };
		cells.of_aggregate[i] = cell.operand ? find_or_add(&cells, cell) : CELL_NONE;
	}
	return cells;
}
