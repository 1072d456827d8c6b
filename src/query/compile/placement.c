#include "query/compile/placement.h"

/* The input of this stage through which all of an expression's fields come; or STAGE_NONE. */
static uint32_t input_with(const struct placement *placement, uint32_t stage,
                           const struct expr *expr)
{
	for (uint32_t i = 0; expr->stages && i < stage; i++) {
		if (placement->plan->stages[i].next == stage &&
		    !(expr->stages & ~placement->stages[i].reach))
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

static void push_filter(struct placement *placement, uint32_t stage, const struct expr *filter)
{
	if (filter->kind == EXPR_OPERATION && filter->op == DATUM_AND) {
		push_filter(placement, stage, filter->left);
		push_filter(placement, stage, filter->right);
		return;
	}
	for (uint32_t input; (input = input_with(placement, stage, filter)) != STAGE_NONE;) {
		stage = input;
		if (chooses_by_tuples(&placement->plan->stages[stage])) {
			vec_push(&placement->stages[stage].outer_filters, filter);
			return;
		}
	}
	vec_push(&placement->stages[stage].filters, filter);
}

static void place_filter(struct placement *placement, uint32_t stage)
{
	const struct expr *filter = placement->plan->stages[stage].filter;
	if (filter && placement->form == ADVICE_OPTIMISED)
		push_filter(placement, stage, filter);
	else if (filter)
		vec_push(&placement->stages[stage].filters, filter);
}

/* Quantiles stay at the sink, since their buckets would take as much room as the values. */
static uint32_t first_stage_of_cell(const struct placement *placement, const struct cell *cell)
{
	const struct plan *plan = placement->plan;
	uint32_t stage = plan->stage_count - 1;
	if (placement->form == ADVICE_PLAIN || cell->kind == SUBTOTAL_QUANTILES)
		return stage;
	for (uint32_t input; (input = input_with(placement, stage, cell->operand)) != STAGE_NONE;) {
		bool has_nothing_to_fold =
			stage_chooses(&plan->stages[input]) && !plan->stages[input].inputs;
		if (has_nothing_to_fold)
			break;
		stage = input;
	}
	return stage;
}

static void place_cell(struct placement *placement, uint32_t cell)
{
	uint32_t stage = first_stage_of_cell(placement, &placement->cells.items[cell]);
	for (; stage != STAGE_NONE; stage = placement->plan->stages[stage].next)
		placement->stages[stage].cells |= 1U << cell;
}

uint32_t placement_cell_input(const struct placement *placement, uint32_t stage, uint32_t cell)
{
	for (uint32_t i = 0; i < stage; i++) {
		if (placement->plan->stages[i].next == stage &&
		    has_bit(placement->stages[i].cells, cell))
			return i;
	}
	return STAGE_NONE;
}

static void add_key(struct placed_stage *stage, const struct expr *key)
{
	for (size_t i = 0; i < stage->keys.count; i++) {
		if (plan_same_expr(stage->keys.items[i], key))
			return;
	}
	vec_push(&stage->keys, key);
}

/* Has each input compute and pack the largest parts of the expression that it can. */
static void ask_inputs_for(struct placement *placement, uint32_t stage, const struct expr *expr)
{
	if (!expr)
		return;
	uint32_t input = input_with(placement, stage, expr);
	if (input != STAGE_NONE) {
		add_key(&placement->stages[input], expr);
		return;
	}
	ask_inputs_for(placement, stage, expr->left);
	ask_inputs_for(placement, stage, expr->right);
}

static void project(struct placement *placement, uint32_t stage)
{
	const struct placed_stage *placed = &placement->stages[stage];
	vec_for_each(key, &placed->keys)
		ask_inputs_for(placement, stage, *key);
	vec_for_each(filter, &placed->filters)
		ask_inputs_for(placement, stage, *filter);
	vec_for_each(filter, &placed->outer_filters)
		ask_inputs_for(placement, stage, *filter);
	for (uint32_t i = 0; i < placement->cells.count; i++) {
		if (has_bit(placed->cells, i) &&
		    placement_cell_input(placement, stage, i) == STAGE_NONE)
			ask_inputs_for(placement, stage, placement->cells.items[i].operand);
	}
}

static void pack_all_fields(struct placement *placement, uint32_t source)
{
	const struct plan *plan = placement->plan;
	for (uint32_t i = 0; i < plan->stages[source].field_count; i++) {
		struct expr *field = ARENA_NEW(&placement->arena, struct expr, 1);
		*field = (struct expr){ .kind = EXPR_FIELD,
			                .stage = source,
			                .index = i,
			                .stages = 1U << source,
			                .terms = 1 };
		for (uint32_t at = source; at != plan->stage_count - 1; at = plan->stages[at].next)
			vec_push(&placement->stages[at].keys, field);
	}
}

/* Adds the filters that the stages in `known` suffice for, but those in `before` did not. */
static void add_filter_steps(struct placement *placement, uint32_t stage, uint32_t before,
                             uint32_t known)
{
	struct placed_stage *placed = &placement->stages[stage];
	vec_for_each(filter, &placed->filters) {
		uint32_t needs =
			placement->form == ADVICE_PLAIN ? placed->reach : (*filter)->stages;
		needs |= 1U << stage;
		if (!(needs & ~known) && needs & ~before)
			vec_push(&placed->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
	}
}

static void order_steps(struct placement *placement, uint32_t stage)
{
	const struct plan_stage *planned = &placement->plan->stages[stage];
	struct placed_stage *placed = &placement->stages[stage];
	bool may_lack_tuples = planned->inputs || placed->filters.count;
	if (stage_chooses(planned) && !planned->ends_query && may_lack_tuples)
		vec_push(&placed->steps, (struct step){ .opcode = OPCODE_CLAIM });

	uint32_t known = 1U << stage;
	add_filter_steps(placement, stage, 0, known);
	for (uint32_t i = 0; i < stage; i++) {
		if (!has_bit(planned->inputs, i))
			continue;
		vec_push(&placed->steps, (struct step){ OPCODE_UNPACK, .input = i });
		add_filter_steps(placement, stage, known, known | placement->stages[i].reach);
		known |= placement->stages[i].reach;
	}

	if (placed->outer_filters.count)
		vec_push(&placed->steps, (struct step){ .opcode = OPCODE_CLAIM });
	vec_for_each(filter, &placed->outer_filters)
		vec_push(&placed->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
}

void placement_make(struct placement *placement, const struct plan *plan, enum advice_form form)
{
	*placement = (struct placement){ .plan = plan, .form = form, .cells = cells_of_plan(plan) };
	uint32_t sink = plan->stage_count - 1;
	for (uint32_t i = 0; i <= sink; i++) {
		for (uint32_t at = i; at != STAGE_NONE; at = plan->stages[at].next)
			placement->stages[at].reach |= 1U << i;
	}
	for (uint32_t i = 0; i <= sink; i++)
		place_filter(placement, i);
	for (uint32_t i = 0; i < placement->cells.count; i++)
		place_cell(placement, i);
	for (uint32_t i = 0; i < plan->key_count; i++)
		vec_push(&placement->stages[sink].keys, plan->keys[i]);

	for (uint32_t i = 0; i <= sink; i++) {
		if (form == ADVICE_PLAIN)
			pack_all_fields(placement, i);
		else
			project(placement, sink - i); /* after the stage that asks it for keys */
		order_steps(placement, i);
	}
}

void placement_free(struct placement *placement)
{
	for (uint32_t i = 0; i < PLAN_STAGES_MAX; i++) {
		vec_free(&placement->stages[i].filters);
		vec_free(&placement->stages[i].outer_filters);
		vec_free(&placement->stages[i].steps);
		vec_free(&placement->stages[i].keys);
	}
	arena_free(&placement->arena);
}
