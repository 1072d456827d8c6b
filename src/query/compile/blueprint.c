#include "query/compile/blueprint.h"

/* The input of this stage through which all of an expression's fields come; or STAGE_NONE. */
static uint32_t input_with(const struct blueprint *blueprint, uint32_t stage,
                           const struct expr *expr)
{
	for (uint32_t i = 0; expr->stages && i < stage; i++) {
		if (blueprint->plan->stages[i].next == stage &&
		    !(expr->stages & ~blueprint->stages[i].reach))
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

static void push_filter(struct blueprint *blueprint, uint32_t stage, const struct expr *filter)
{
	if (filter->kind == EXPR_OPERATION && filter->op == DATUM_AND) {
		push_filter(blueprint, stage, filter->left);
		push_filter(blueprint, stage, filter->right);
		return;
	}
	for (uint32_t input; (input = input_with(blueprint, stage, filter)) != STAGE_NONE;) {
		stage = input;
		if (chooses_by_tuples(&blueprint->plan->stages[stage])) {
			vec_push(&blueprint->stages[stage].outer_filters, filter);
			return;
		}
	}
	vec_push(&blueprint->stages[stage].filters, filter);
}

static void place_filter(struct blueprint *blueprint, uint32_t stage)
{
	const struct expr *filter = blueprint->plan->stages[stage].filter;
	if (filter && blueprint->form == ADVICE_OPTIMISED)
		push_filter(blueprint, stage, filter);
	else if (filter)
		vec_push(&blueprint->stages[stage].filters, filter);
}

/* Quantiles stay at the sink, since their buckets would take as much room as the values. */
static uint32_t first_stage_of_cell(const struct blueprint *blueprint, const struct cell *cell)
{
	const struct plan *plan = blueprint->plan;
	uint32_t stage = plan->stage_count - 1;
	if (blueprint->form == ADVICE_PLAIN || cell->kind == SUBTOTAL_QUANTILES)
		return stage;
	for (uint32_t input; (input = input_with(blueprint, stage, cell->operand)) != STAGE_NONE;) {
		bool has_nothing_to_fold =
			stage_chooses(&plan->stages[input]) && !plan->stages[input].inputs;
		if (has_nothing_to_fold)
			break;
		stage = input;
	}
	return stage;
}

static void place_cell(struct blueprint *blueprint, uint32_t cell)
{
	uint32_t stage = first_stage_of_cell(blueprint, &blueprint->cells.items[cell]);
	for (; stage != STAGE_NONE; stage = blueprint->plan->stages[stage].next)
		blueprint->stages[stage].cells |= 1U << cell;
}

uint32_t blueprint_cell_input(const struct blueprint *blueprint, uint32_t stage, uint32_t cell)
{
	for (uint32_t i = 0; i < stage; i++) {
		if (blueprint->plan->stages[i].next == stage &&
		    has_bit(blueprint->stages[i].cells, cell))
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
static void ask_inputs_for(struct blueprint *blueprint, uint32_t stage, const struct expr *expr)
{
	if (!expr)
		return;
	uint32_t input = input_with(blueprint, stage, expr);
	if (input != STAGE_NONE) {
		add_key(&blueprint->stages[input], expr);
		return;
	}
	ask_inputs_for(blueprint, stage, expr->left);
	ask_inputs_for(blueprint, stage, expr->right);
}

static void project(struct blueprint *blueprint, uint32_t stage)
{
	const struct stage_tasks *tasks = &blueprint->stages[stage];
	vec_for_each(key, &tasks->keys)
		ask_inputs_for(blueprint, stage, *key);
	vec_for_each(filter, &tasks->filters)
		ask_inputs_for(blueprint, stage, *filter);
	vec_for_each(filter, &tasks->outer_filters)
		ask_inputs_for(blueprint, stage, *filter);
	for (uint32_t i = 0; i < blueprint->cells.count; i++) {
		if (has_bit(tasks->cells, i) &&
		    blueprint_cell_input(blueprint, stage, i) == STAGE_NONE)
			ask_inputs_for(blueprint, stage, blueprint->cells.items[i].operand);
	}
}

static void pack_all_fields(struct blueprint *blueprint, uint32_t source)
{
	const struct plan *plan = blueprint->plan;
	for (uint32_t i = 0; i < plan->stages[source].field_count; i++) {
		struct expr *field = ARENA_NEW(&blueprint->arena, struct expr, 1);
		*field = (struct expr){ .kind = EXPR_FIELD,
			                .stage = source,
			                .index = i,
			                .stages = 1U << source,
			                .terms = 1 };
		for (uint32_t at = source; at != plan->stage_count - 1; at = plan->stages[at].next)
			vec_push(&blueprint->stages[at].keys, field);
	}
}

/* Adds the filters that the stages in `known` suffice for, but those in `before` did not. */
static void add_filter_steps(struct blueprint *blueprint, uint32_t stage, uint32_t before,
                             uint32_t known)
{
	struct stage_tasks *tasks = &blueprint->stages[stage];
	vec_for_each(filter, &tasks->filters) {
		uint32_t needs = blueprint->form == ADVICE_PLAIN ? tasks->reach : (*filter)->stages;
		needs |= 1U << stage;
		if (!(needs & ~known) && needs & ~before)
			vec_push(&tasks->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
	}
}

static void order_steps(struct blueprint *blueprint, uint32_t stage)
{
	const struct plan_stage *planned = &blueprint->plan->stages[stage];
	struct stage_tasks *tasks = &blueprint->stages[stage];
	bool may_lack_tuples = planned->inputs || tasks->filters.count;
	if (stage_chooses(planned) && !planned->ends_query && may_lack_tuples)
		vec_push(&tasks->steps, (struct step){ .opcode = OPCODE_CLAIM });

	uint32_t known = 1U << stage;
	add_filter_steps(blueprint, stage, 0, known);
	for (uint32_t i = 0; i < stage; i++) {
		if (!has_bit(planned->inputs, i))
			continue;
		vec_push(&tasks->steps, (struct step){ OPCODE_UNPACK, .input = i });
		add_filter_steps(blueprint, stage, known, known | blueprint->stages[i].reach);
		known |= blueprint->stages[i].reach;
	}

	if (tasks->outer_filters.count)
		vec_push(&tasks->steps, (struct step){ .opcode = OPCODE_CLAIM });
	vec_for_each(filter, &tasks->outer_filters)
		vec_push(&tasks->steps, (struct step){ OPCODE_FILTER, .filter = *filter });
}

void blueprint_make(struct blueprint *blueprint, const struct plan *plan, enum advice_form form)
{
	*blueprint = (struct blueprint){ .plan = plan, .form = form, .cells = cells_of_plan(plan) };
	uint32_t sink = plan->stage_count - 1;
	for (uint32_t i = 0; i <= sink; i++) {
		for (uint32_t at = i; at != STAGE_NONE; at = plan->stages[at].next)
			blueprint->stages[at].reach |= 1U << i;
	}
	for (uint32_t i = 0; i <= sink; i++)
		place_filter(blueprint, i);
	for (uint32_t i = 0; i < blueprint->cells.count; i++)
		place_cell(blueprint, i);
	for (uint32_t i = 0; i < plan->key_count; i++)
		vec_push(&blueprint->stages[sink].keys, plan->keys[i]);

	for (uint32_t i = 0; i <= sink; i++) {
		if (form == ADVICE_PLAIN)
			pack_all_fields(blueprint, i);
		else
			project(blueprint, sink - i); /* after the stage that asks it for keys */
		order_steps(blueprint, i);
	}
}

void blueprint_free(struct blueprint *blueprint)
{
	for (uint32_t i = 0; i < PLAN_STAGES_MAX; i++) {
		vec_free(&blueprint->stages[i].filters);
		vec_free(&blueprint->stages[i].outer_filters);
		vec_free(&blueprint->stages[i].steps);
		vec_free(&blueprint->stages[i].keys);
	}
	arena_free(&blueprint->arena);
}
