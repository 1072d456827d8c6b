/* Crosses an occurrence's own fields with the tuples that each of its inputs offers. */
#include "query/evaluate/evaluator.h"
#include "query/evaluate/exports.h"

static const struct stage_work *work_in_hand(const struct evaluator *evaluator)
{
	return &evaluator->pushdown.stages[evaluator->stage];
}

static struct datum read_field(const struct expr *field, const void *context)
{
	const struct evaluator *evaluator = context;
	return evaluator->values[field->stage][field->index];
}

static struct datum value_of(const struct evaluator *evaluator, const struct expr *expr)
{
	return expr_evaluate(expr, read_field, evaluator);
}

static bool all_hold(const struct evaluator *evaluator, const struct expr *const *conditions,
                     size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!datum_is_true(value_of(evaluator, conditions[i])))
			return false;
	}
	return true;
}

/* What the chosen tuples, which together stand for `count`, add to an aggregate. */
static struct partial partial_in_hand(const struct evaluator *evaluator, uint32_t index,
                                      uint64_t count)
{
	const struct plan *plan = evaluator->plan;
	uint32_t stage = evaluator->pushdown.homes[index];
	if (stage == evaluator->stage) {
		const struct plan_aggregate *aggregate = &plan->aggregates[index];
		return partial_repeat(
			partial_of(aggregate->kind, value_of(evaluator, aggregate->operand)),
			count);
	}
	while (plan->stages[stage].next != evaluator->stage)
		stage = plan->stages[stage].next;
	const struct tuple *tuple = evaluator->chosen[stage];
	uint32_t place = evaluator->pushdown.stages[stage].partial_index[index];
	return partial_repeat(tuple->partials[place], count / tuple->count);
}

static void emit(struct evaluator *evaluator, uint64_t count)
{
	const struct plan *plan = evaluator->plan;
	struct datum keys[PLAN_COLUMNS_MAX];
	for (uint32_t i = 0; i < plan->key_count; i++)
		keys[i] = value_of(evaluator, plan->keys[i]);
	uint32_t group = table_add_tuples(evaluator->table, keys, count);
	for (uint32_t i = 0; i < plan->aggregate_count; i++) {
		const struct expr *operand = plan->aggregates[i].operand;
		if (evaluator->pushdown.homes[i] != evaluator->stage) {
			struct partial partial = partial_in_hand(evaluator, i, count);
			table_add_partial(evaluator->table, group, i, &partial);
		} else if (operand) {
			table_add_value(evaluator->table, group, i, value_of(evaluator, operand),
			                count);
		}
	}
}

static void pack(struct evaluator *evaluator, uint64_t count)
{
	const struct stage_work *work = work_in_hand(evaluator);
	struct tuple *tuple = tuple_new(evaluator);
	tuple->count = count;
	for (size_t i = 0; i < work->fields.count; i++) {
		struct field_ref field = work->fields.items[i];
		tuple->fields[i] = evaluator->values[field.stage][field.index];
		tuple->hash = datum_hash(tuple->fields[i], tuple->hash);
	}
	for (size_t i = 0; i < work->aggregates.count; i++)
		tuple->partials[i] = partial_in_hand(evaluator, work->aggregates.items[i], count);
	vec_push(&evaluator->made, tuple);
}

static void unpack(struct evaluator *evaluator, uint32_t input, const struct tuple *tuple)
{
	const struct stage_work *work = &evaluator->pushdown.stages[input];
	for (size_t i = 0; i < work->fields.count; i++) {
		struct field_ref field = work->fields.items[i];
		evaluator->values[field.stage][field.index] = tuple->fields[i];
	}
	evaluator->chosen[input] = tuple;
	evaluator->tuples_seen++;
}

/* A tuple has been chosen of each input before `place`. Together they stand for `count`. */
static void cross(struct evaluator *evaluator, uint32_t place, uint64_t count)
{
	const struct stage_work *work = work_in_hand(evaluator);
	evaluator->has_exploded |= count == COUNT_MAX || evaluator->tuples_seen > JOIN_TUPLES_MAX ||
	                           evaluator->bytes_held >> 20 >= JOIN_MIB_MAX;
	if (evaluator->has_exploded)
		return;
	if (place < work->input_count) {
		uint32_t input = work->inputs[place];
		const item_list *offered = &evaluator->offered[input];
		for (size_t i = 0; i < offered->count && !evaluator->has_exploded; i++) {
			const struct tuple *tuple = offered->items[i];
			unpack(evaluator, input, tuple);
			cross(evaluator, place + 1, count_multiply(count, tuple->count));
		}
	} else if (all_hold(evaluator, work->joint_conditions.items,
	                    work->joint_conditions.count)) {
		if (evaluator->stage + 1 == evaluator->plan->stage_count)
			emit(evaluator, count);
		else
			pack(evaluator, count);
	}
}

static void gather_offer(struct evaluator *evaluator, uint32_t input, uint32_t node)
{
	const struct plan_stage *stage = &evaluator->plan->stages[input];
	item_list *offered = &evaluator->offered[input];
	offered->count = 0;
	bag_list(evaluator->seen[input][node], offered);
	if (stage->choice == CHOICE_ALL)
		return;

	occurrences_choose(stage, offered);
	size_t occurrence_count = offered->count;
	for (size_t i = 0; i < occurrence_count; i++) {
		const struct occurrence *occurrence = offered->items[i];
		bag_list(occurrence->tuples, offered);
	}
	vec_remove_first(offered, occurrence_count);
}

void evaluator_join(struct evaluator *evaluator, const struct span *span, uint32_t node)
{
	const struct plan_stage *stage = &evaluator->plan->stages[evaluator->stage];
	const struct stage_work *work = work_in_hand(evaluator);
	evaluator->made.count = 0;
	for (uint32_t i = 0; i < work->input_count; i++) {
		if (!evaluator->seen[work->inputs[i]][node])
			return;
	}
	for (uint32_t i = 0; i < stage->field_count; i++)
		evaluator->values[evaluator->stage][i] =
			span_export(span, &stage->fields[i], &evaluator->arena);
	if (!all_hold(evaluator, work->own_conditions.items, work->own_conditions.count))
		return;
	for (uint32_t i = 0; i < work->input_count; i++)
		gather_offer(evaluator, work->inputs[i], node);
	cross(evaluator, 0, 1);
}
