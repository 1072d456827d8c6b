#include "query/evaluate/pushdown.h"

/* Has the stages before `reader` hand on the fields of the expression. */
static void carry(struct pushdown *pushdown, const struct plan *plan, const struct expr *expr,
                  uint32_t reader)
{
	if (!expr)
		return;
	carry(pushdown, plan, expr->left, reader);
	carry(pushdown, plan, expr->right, reader);
	if (expr->kind != EXPR_FIELD)
		return;
	for (uint32_t stage = expr->stage; stage != reader; stage = plan->stages[stage].next) {
		struct stage_work *work = &pushdown->stages[stage];
		bool is_carried = false;
		vec_for_each(field, &work->fields)
			is_carried |= field->stage == expr->stage && field->index == expr->index;
		if (!is_carried)
			vec_push(&work->fields, (struct field_ref){ expr->stage, expr->index });
	}
}

/* The earliest stage, from `stage` back, that has all the expression's fields and is not barred. */
static uint32_t earliest_stage(const struct pushdown *pushdown, uint32_t stage,
                               const struct expr *expr, uint32_t barred)
{
	const struct stage_work *work = &pushdown->stages[stage];
	for (uint32_t i = 0; expr->stages && i < work->input_count; i++) {
		uint32_t input = work->inputs[i];
		if (!(barred >> input & 1) && !(expr->stages & ~pushdown->stages[input].reach))
			return earliest_stage(pushdown, input, expr, barred);
	}
	return stage;
}

/* First(q) passes over what has no tuples, so a later condition must not take any away before it.
 */
static uint32_t barred_to_conditions(const struct plan *plan)
{
	uint32_t barred = 0;
	for (uint32_t i = 0; i < plan->stage_count; i++) {
		if (plan->stages[i].ends_query && plan->stages[i].choice != CHOICE_ALL)
			barred |= 1U << i;
	}
	return barred;
}

static void push_condition(struct pushdown *pushdown, const struct plan *plan, uint32_t stage,
                           const struct expr *condition)
{
	if (condition->kind == EXPR_OPERATION && condition->op == DATUM_AND) {
		push_condition(pushdown, plan, stage, condition->left);
		push_condition(pushdown, plan, stage, condition->right);
		return;
	}
	stage = earliest_stage(pushdown, stage, condition, barred_to_conditions(plan));
	struct stage_work *work = &pushdown->stages[stage];
	if (condition->stages & ~(1U << stage))
		vec_push(&work->joint_conditions, condition);
	else
		vec_push(&work->own_conditions, condition);
	carry(pushdown, plan, condition, stage);
}

static void push_aggregate(struct pushdown *pushdown, const struct plan *plan, uint32_t index)
{
	const struct plan_aggregate *aggregate = &plan->aggregates[index];
	uint32_t sink = plan->stage_count - 1;
	uint32_t home = sink;
	if (aggregate->operand && aggregate->kind != AGGREGATE_QUANTILE)
		home = earliest_stage(pushdown, sink, aggregate->operand, 0);
	pushdown->homes[index] = home;
	carry(pushdown, plan, aggregate->operand, home);
	for (uint32_t stage = home; stage != sink; stage = plan->stages[stage].next) {
		struct stage_work *work = &pushdown->stages[stage];
		work->partial_index[index] = work->aggregates.count;
		vec_push(&work->aggregates, index);
	}
}

void pushdown_make(struct pushdown *pushdown, const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->stage_count; i++) {
		pushdown->stages[i].reach |= 1U << i;
		if (plan->stages[i].next == STAGE_NONE)
			continue;
		struct stage_work *next = &pushdown->stages[plan->stages[i].next];
		next->reach |= pushdown->stages[i].reach;
		next->inputs[next->input_count++] = i;
	}
	for (uint32_t i = 0; i < plan->stage_count; i++) {
		if (plan->stages[i].filter)
			push_condition(pushdown, plan, i, plan->stages[i].filter);
	}
	for (uint32_t i = 0; i < plan->key_count; i++)
		carry(pushdown, plan, plan->keys[i], plan->stage_count - 1);
	for (uint32_t i = 0; i < plan->aggregate_count; i++)
		push_aggregate(pushdown, plan, i);
}

void pushdown_free(struct pushdown *pushdown)
{
	for (size_t i = 0; i < PLAN_STAGES_MAX; i++) {
		struct stage_work *work = &pushdown->stages[i];
		vec_free(&work->own_conditions);
		vec_free(&work->joint_conditions);
		vec_free(&work->fields);
		vec_free(&work->aggregates);
	}
}
