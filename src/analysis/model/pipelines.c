/* Pipelines: two groups in different tasks that take the same items in the same order, the second
 * starting on each once the first is done with it. */
#include "analysis/model/model.h"

#define SUCCESSIONS_MIN 3

/* What is known of one ordered pair of groups. */
struct flow {
	uint32_t items, violations;
	uint32_t successions; /* items that came after another in their family */
	uint32_t family;      /* where the pair was last seen, counted from 1 */
	uint32_t position;    /* and the second group's member there */
};

struct search {
	const struct causal_model *model;
	const struct scope *scope;
	struct flow *flows;
	struct map first_with_item;
	VEC(uint32_t) next_with_item;
};

/* Chains each group's first member on an item to those of the other groups. */
static void index_items(struct search *search, const struct member *members, uint32_t count)
{
	map_clear(&search->first_with_item);
	vec_reserve(&search->next_with_item, count);
	uint32_t *next = search->next_with_item.items;
	for (uint32_t i = 0; i < count; i++) {
		const struct member *member = &members[i];
		if (!member->item || member->group == MODEL_NONE ||
		    map_get_or_add(&search->first_with_item, member->item, member->group, i) != i)
			continue;
		next[i] = map_get(&search->first_with_item, member->item, MODEL_NONE);
		map_set(&search->first_with_item, member->item, MODEL_NONE, i);
	}
}

static void follow_items(struct search *search, uint32_t family_index)
{
	const struct scope *scope = search->scope;
	const struct family *family = &scope->families.items[family_index];
	const struct member *members = &scope->members.items[family->first];
	index_items(search, members, family->count);
	for (uint32_t a = 0; a < family->count; a++) {
		const struct member *first = &members[a];
		if (!first->item || first->group == MODEL_NONE ||
		    map_get(&search->first_with_item, first->item, first->group) != a)
			continue;
		for (uint32_t b = map_get(&search->first_with_item, first->item, MODEL_NONE);
		     b != MODEL_NONE; b = search->next_with_item.items[b]) {
			struct flow *flow = &search->flows[first->group * scope->groups.count +
			                                   members[b].group];
			bool is_succession = flow->family == family_index + 1;
			flow->items++;
			flow->successions += is_succession;
			flow->violations += b <= a || (is_succession && b < flow->position) ||
			                    !member_precedes(scope, first, &members[b]);
			flow->family = family_index + 1;
			flow->position = b;
		}
	}
}

static void judge_flow(const struct search *search, struct scope *scope, uint32_t first,
                       uint32_t second)
{
	const struct flow *flow = &search->flows[first * scope->groups.count + second];
	const struct activity_kind *first_kind = group_kind(search->model, scope, first);
	const struct activity_kind *second_kind = group_kind(search->model, scope, second);
	if (flow->successions < SUCCESSIONS_MIN + flow->violations ||
	    flow->violations > violations_allowed(flow->items))
		return;
	bit_matrix_set(&scope->pipelined, first, second);
	struct group_pair pair = { .first = first,
		                   .second = second,
		                   .support = flow->items,
		                   .violations = flow->violations };
	if (first_kind && second_kind && first_kind->task != second_kind->task)
		vec_push(&scope->pipelines, pair);
}

void scope_learn_pipelines(const struct causal_model *model, struct scope *scope)
{
	bool has_items = false;
	vec_for_each(member, &scope->members)
		has_items |= member->item != 0;
	if (!has_items)
		return;

	size_t count = scope->groups.count;
	struct search search = { .model = model,
		                 .scope = scope,
		                 .flows = NEW(struct flow, count * count) };
	for (uint32_t family = 0; family < scope->families.count; family++)
		follow_items(&search, family);
	for (uint32_t first = 0; first < count; first++) {
		for (uint32_t second = 0; second < count; second++)
			judge_flow(&search, scope, first, second);
	}
	free(search.flows);
	map_free(&search.first_with_item);
	vec_free(&search.next_with_item);
}
