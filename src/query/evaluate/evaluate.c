/* Takes a request through the stages in turn. What a stage's occurrences make is passed along the
 * request's tree as baggage would be, so no two spans are ever compared. */
#include "base/units.h"
#include "query/evaluate/evaluator.h"
#include "query/evaluate/exports.h"

/* Which stages each span of a request is an occurrence of. */
struct marker {
	struct map by_name;
	VEC(uint32_t) marks;
};

static uint32_t stages_at(struct marker *marker, const struct plan *plan, const struct symbol *name)
{
	uint32_t stages = map_get(&marker->by_name, (uintptr_t)name, 0);
	if (stages != MAP_MISSING)
		return stages;
	stages = 0;
	for (uint32_t i = 0; i < plan->stage_count; i++)
		stages |= (uint32_t)plan_stage_matches(&plan->stages[i], name) << i;
	map_set(&marker->by_name, (uintptr_t)name, 0, stages);
	return stages;
}

/* Returns whether every stage occurs. */
static bool mark(struct marker *marker, const struct plan *plan, const struct trace *request)
{
	uint32_t all = 0;
	vec_reserve(&marker->marks, request->span_count);
	for (uint32_t i = 0; i < request->span_count; i++) {
		const struct span *span = &request->spans[i];
		marker->marks.items[i] =
			span_is_point(span) ? stages_at(marker, plan, span->name) : 0;
		all |= marker->marks.items[i];
	}
	return all == (1U << plan->stage_count) - 1;
}

static void compact(void *context, item_list *items)
{
	struct evaluator *evaluator = context;
	const struct plan_stage *stage = &evaluator->plan->stages[evaluator->stage];
	if (stage->choice == CHOICE_ALL)
		tuples_fold(evaluator, items);
	else
		occurrences_choose(stage, items);
	evaluator->bytes_held += items->count * sizeof(void *);
	evaluator->has_exploded |= evaluator->bytes_held >> 20 >= JOIN_MIB_MAX;
}

/* What the occurrence that was just joined puts into bags. */
static const struct bag *bag_of_made(struct evaluator *evaluator, struct bag_maker *maker,
                                     uint32_t node)
{
	const struct plan_stage *stage = &evaluator->plan->stages[evaluator->stage];
	tuples_fold(evaluator, &evaluator->made);
	const struct bag *tuples = bag_of(maker, &evaluator->made);
	if (stage->choice == CHOICE_ALL || (stage->ends_query && !tuples))
		return tuples;

	struct occurrence *occurrence = ARENA_NEW(&evaluator->arena, struct occurrence, 1);
	*occurrence = (struct occurrence){ evaluator->causality.nodes.items[node].start_ns, node,
		                           tuples };
	const void *item = occurrence;
	return bag_of(maker, &(item_list){ .items = &item, .count = 1 });
}

static const struct bag **new_bags(struct evaluator *evaluator)
{
	return ARENA_NEW(&evaluator->arena, const struct bag *, evaluator->causality.nodes.count);
}

/* Returns what each node makes itself. */
static const struct bag **join_occurrences(struct evaluator *evaluator, struct bag_maker *maker)
{
	const struct bag **own = new_bags(evaluator);
	for (uint32_t i = 0; i < evaluator->causality.nodes.count && !evaluator->has_exploded;
	     i++) {
		const struct causal_node *node = &evaluator->causality.nodes.items[i];
		if (!(node->marks >> evaluator->stage & 1))
			continue;
		evaluator_join(evaluator, node->span, i);
		own[i] = bag_of_made(evaluator, maker, i);
	}
	return own;
}

/* Returns what each node gives back at its end: its own, and that of all it waited for. */
static const struct bag **pass_up(struct evaluator *evaluator, struct bag_maker *maker,
                                  const struct bag **own)
{
	const struct bag **given = new_bags(evaluator);
	for (uint32_t i = evaluator->causality.nodes.count; i-- > 0 && !evaluator->has_exploded;) {
		const struct causal_node *node = &evaluator->causality.nodes.items[i];
		given[i] = bag_union(maker, given[i], own[i]);
		if (node->parent != NODE_NONE && node->is_awaited)
			given[node->awaiter] = bag_union(maker, given[node->awaiter], given[i]);
	}
	return given;
}

/* Returns what each node sees at its begin, wherever the next stage may ask. */
static const struct bag **pass_down(struct evaluator *evaluator, struct bag_maker *maker,
                                    const struct bag **own, const struct bag **given)
{
	uint32_t next = evaluator->plan->stages[evaluator->stage].next;
	const struct bag **seen = new_bags(evaluator);
	const struct bag *carried = NULL;
	uint32_t parent = NODE_NONE;
	vec_for_each(moment, &evaluator->causality.moments) {
		if (evaluator->has_exploded ||
		    !(evaluator->causality.nodes.items[moment->parent].marks_within >> next & 1))
			continue;
		if (moment->parent != parent) {
			parent = moment->parent;
			carried = bag_union(maker, seen[parent], own[parent]);
		}
		if (moment->is_end)
			carried = bag_union(maker, carried, given[moment->node]);
		else
			seen[moment->node] = carried;
	}
	return seen;
}

static void evaluate_joins(struct evaluator *evaluator, const struct trace *request,
                           const uint32_t *marks)
{
	struct bag_maker maker = { &evaluator->arena, compact, .context = evaluator };
	causality_build(&evaluator->causality, request, marks);
	for (uint32_t i = 0; i < evaluator->plan->stage_count; i++) {
		evaluator->stage = i;
		const struct bag **own = join_occurrences(evaluator, &maker);
		if (evaluator->plan->stages[i].next != STAGE_NONE)
			evaluator->seen[i] =
				pass_down(evaluator, &maker, own, pass_up(evaluator, &maker, own));
	}
	bag_maker_free(&maker);
}

static void evaluate_request(struct evaluator *evaluator, const struct trace *request,
                             const uint32_t *marks)
{
	evaluator->tuples_seen = evaluator->bytes_held = 0;
	evaluator->has_exploded = false;
	if (evaluator->plan->stage_count > 1) {
		evaluate_joins(evaluator, request, marks);
	} else {
		for (uint32_t i = 0; i < request->span_count; i++) {
			if (marks[i])
				evaluator_join(evaluator, &request->spans[i], NODE_NONE);
		}
	}
	arena_free(&evaluator->arena);
}

static void evaluator_free(struct evaluator *evaluator)
{
	for (size_t i = 0; i < PLAN_STAGES_MAX; i++)
		vec_free(&evaluator->offered[i]);
	vec_free(&evaluator->made);
	causality_free(&evaluator->causality);
	pushdown_free(&evaluator->pushdown);
	free(evaluator);
}

void query_evaluate(const struct plan *plan, const struct trace *requests, size_t count,
                    struct table *table)
{
	struct evaluator *evaluator = NEW(struct evaluator, 1);
	evaluator->plan = plan;
	evaluator->table = table;
	pushdown_make(&evaluator->pushdown, plan);

	struct marker marker = { 0 };
	uint64_t exploded = 0;
	for (size_t i = 0; i < count; i++) {
		if (!mark(&marker, plan, &requests[i]))
			continue;
		evaluate_request(evaluator, &requests[i], marker.marks.items);
		exploded += evaluator->has_exploded;
	}
	table_add_loss(table, exploded, "a request's join was cut short at %s tuples or %d MiB",
	               count_text(JOIN_TUPLES_MAX).text, JOIN_MIB_MAX);
	vec_free(&marker.marks);
	map_free(&marker.by_name);
	evaluator_free(evaluator);
}
