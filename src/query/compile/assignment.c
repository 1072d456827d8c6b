#include "query/compile/assignment.h"

/* The input of this stage through which all of an expression's fields come; or STAGE_NONE. */
static uint32_t input_with(const struct assignment *assignment, uint32_t stage,
                           const struct expr *expr)
{
	for (uint32_t i = 0; expr->stages && i < stage; i++) {
		if (assignment->plan->stages[i].next == stage &&
		    !(expr->stages & ~assignment->stages[i].reach))
			return i;
	}
	return STAGE_NONE;
}

/* The end of a named query chooses among the occurrences that have tuples. Any other stage chooses
 * first, so filters may move past it. */
static bool chooses_by_tuples(const struct plan_stage *stage)
{
	return stage->ends_query && stage_chooses(stage);
}

static void push_filter(struct assignment *assignment, uint32_t stage, const struct expr *filter)
{
	if (filter->kind == EXPR_OPERATION && filter->op == DATUM_AND) {
		push_filter(assignment, stage, filter->left);
		push_filter(assignment, stage, filter->right);
		return;
	}
	for (uint32_t input; (input = input_with(assignment, stage, filter)) != STAGE_NONE;) {
		stage = input;
		if (chooses_by_tuples(&assignment->plan->stages[stage])) {
			vec_push(&assignment->stages[stage].outer_filters, filter);
			return;
		}
	}
	vec_push(&assignment->stages[stage].filters, filter);
}

static void place_filter(struct assignment *assignment, uint32_t stage)
{
	const struct expr *filter = assignment->plan->stages[stage].filter;
	if (filter && assignment->form == ADVICE_OPTIMISED)
		push_filter(assignment, stage, filter);
	else if (filter)
		vec_push(&assignment->stages[stage].filters, filter);
}

/* Quantiles stay at the sink, since their buckets would take as much room as the values. */
static uint32_t first_stage_of_cell(const struct assignment *assignment, const struct cell *cell)
{
	const struct plan *plan = assignment->plan;
	uint32_t stage = plan->stage_count - 1;
	if (assignment->form == ADVICE_PLAIN || cell->kind == SUBTOTAL_QUANTILES)
		return stage;
	for (uint32_t input;
	     (input = input_with(assignment, stage, cell->operand)) != STAGE_NONE;) {
		bool has_nothing_to_fold =
			stage_chooses(&plan->stages[input]) && !plan->stages[input].inputs;
		if (has_nothing_to_fold)
			break;
		stage = input;
	}
	return stage;
}

static void place_cell(struct assignment *assignment, uint32_t cell)
{
	uint32_t stage = first_stage_of_cell(assignment, &assignment->cells.items[cell]);
	for (; stage != STAGE_NONE; stage = assignment->plan->stages[stage].next)
		assignment->stages[stage].cells |= 1U << cell;
}

uint32_t assignment_cell_input(const struct assignment *assignment, uint32_t stage, uint32_t cell)
{
	for (uint32_t i = 0; i < stage; i++) {
		if (assignment->plan->stages[i].next == stage &&
		    has_bit(assignment->stages[i].cells, cell))
			return i;
	}
	return STAGE_NONE;
}

static void add_key(struct stage_tasks *stage, const struct expr *key)
{
	for (size_t i = 0; i < stage->keys.count; i++) {
		if (plan_same_expr(stage->keys.items[i], key))
			return;
	}
	vec_push(&stage->keys, key);
}

/* Has each input compute and pack the largest parts of the expression that it can. */
static void ask_inputs_for(struct assignment *assignment, uint32_t stage, const struct expr *expr)
{
	if (!expr)
		return;
	uint32_t input = input_with(assignment, stage, expr);
	if (input != STAGE_NONE) {
		add_key(&assignment->stages[input], expr);
		return;
	}
	ask_inputs_for(assignment, stage, expr->left);
	ask_inputs_for(assignment, stage, expr->right);
}

static void project(struct assignment *assignment, uint32_t stage)
{
	const struct stage_tasks *tasks = &assignment->stages[stage];
	vec_for_each(key, &tasks->keys)
		ask_inputs_for(assignment, stage, *key);
	vec_for_each(filter, &tasks->filters)
		ask_inputs_for(assignment, stage, *filter);
	vec_for_each(filter, &tasks->outer_filters)
		ask_inputs_for(assignment, stage, *filter);
	for (uint32_t i = 0; i < assignment->cells.count; i++) {
		if (has_bit(tasks->cells, i) &&
		    assignment_cell_input(assignment, stage, i) == STAGE_NONE)
			ask_inputs_for(assignment, stage, assignment->cells.items[i].operand);
	}
}

static void pack_all_fields(struct assignment *assignment, uint32_t source)
{
	const struct plan *plan = assignment->plan;
	for (uint32_t i = 0; i < plan->stages[source].field_count; i++) {
		struct expr *field = ARENA_NEW(&assignment->arena, struct expr, 1);
		*field = (struct expr){ .kind = EXPR_FIELD,
			                .stage = source,
			                .index = i,
			                .stages = 1U << source,
			                .terms = 1 };
		for (uint32_t at = source; at != plan->stage_count - 1; at = plan->stages[at].next)
			vec_push(&assignment->stages[at].keys, field);
	}
}

/* Adds the filters that the stages in `known` suffice for, but those in `before` did not. */
static void add_filter_steps(struct assignment *assignment, uint32_t stage, uint32_t before,
                             uint32_t known)
{
	struct stage_tasks *tasks = &assignment->stages[stage];
	vec_for_each(filter, &tasks->filters) {
		uint32_t needs =
			assignment->form == ADVICE_PLAIN ? tasks->reach : (*filter)->stages;
		needs |= 1U << stage;
		if (!(needs & ~known) && needs & ~before)
			vec_push(&tasks->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
	}
}

static void order_steps(struct assignment *assignment, uint32_t stage)
{
	const struct plan_stage *planned = &assignment->plan->stages[stage];
	struct stage_tasks *tasks = &assignment->stages[stage];
	bool may_lack_tuples = planned->inputs || tasks->filters.count;
	if (stage_chooses(planned) && !planned->ends_query && may_lack_tuples)
		vec_push(&tasks->steps, (struct step){ .opcode = OPCODE_CLAIM });

	uint32_t known = 1U << stage;
	add_filter_steps(assignment, stage, 0, known);
	for (uint32_t i = 0; i < stage; i++) {
		if (!has_bit(planned->inputs, i))
			continue;
		vec_push(&tasks->steps, (struct step){ OPCODE_UNPACK, .input = i });
		add_filter_steps(assignment, stage, known, known | assignment->stages[i].reach);
		known |= assignment->stages[i].reach;
	}

	if (tasks->outer_filters.count)
		vec_push(&tasks->steps, (struct step){ .opcode = OPCODE_CLAIM });
	vec_for_each(filter, &tasks->outer_filters)
		vec_push(&tasks->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
}

void assignment_make(struct assignment *assignment, const struct plan *plan, enum advice_form form)
{
	*assignment =
		(struct assignment){ .plan = plan, .form = form, .cells = cells_of_plan(plan) };
	uint32_t sink = plan->stage_count - 1;
	for (uint32_t i = 0; i <= sink; i++) {
		for (uint32_t at = i; at != STAGE_NONE; at = plan->stages[at].next)
			assignment->stages[at].reach |= 1U << i;
	}
	for (uint32_t i = 0; i <= sink; i++)
		place_filter(assignment, i);
	for (uint32_t i = 0; i < assignment->cells.count; i++)
		place_cell(assignment, i);
	for (uint32_t i = 0; i < plan->key_count; i++)
		vec_push(&assignment->stages[sink].keys, plan->keys[i]);

	for (uint32_t i = 0; i <= sink; i++) {
		if (form == ADVICE_PLAIN)
			pack_all_fields(assignment, i);
		else
			project(assignment, sink - i); /* after the stage that asks it for keys */
		order_steps(assignment, i);
	}
}

void assignment_free(struct assignment *assignment)
{
	for (uint32_t i = 0; i < PLAN_STAGES_MAX; i++) {
		vec_free(&assignment->stages[i].filters);
		vec_free(&assignment->stages[i].outer_filters);
		vec_free(&assignment->stages[i].steps);
		vec_free(&assignment->stages[i].keys);
	}
	arena_free(&assignment->arena);
}
