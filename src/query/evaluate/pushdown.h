/* At which stage the evaluator does each part of a query: as early as its meaning allows. Then a
 * stage hands on only the fields that later ones read, and tuples that agree in those fold into
 * one.
 */
#pragma once

#include "query/plan.h"

struct field_ref {
	uint32_t stage, index;
};

struct stage_work {
	uint32_t reach; /* a bit for the stage, and for each that comes before it */
	uint32_t inputs[PLAN_STAGES_MAX];
	uint32_t input_count;
	VEC(const struct expr *) own_conditions, joint_conditions; /* the first read no input */

	/* What its tuples hold. */
	VEC(struct field_ref) fields;
	VEC(uint32_t) aggregates;
	uint32_t partial_index[PLAN_COLUMNS_MAX]; /* of each aggregate, among those */
};

struct pushdown {
	struct stage_work stages[PLAN_STAGES_MAX];
	uint32_t homes[PLAN_COLUMNS_MAX]; /* where each aggregate's operand is read */
};

void pushdown_make(struct pushdown *pushdown, const struct plan *plan); /* into a zeroed one */
void pushdown_free(struct pushdown *pushdown);
