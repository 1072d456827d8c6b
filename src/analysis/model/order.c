/* Order: every node is taken to precede every other, until too many families say otherwise. */
#include <math.h>

#include "analysis/model/model.h"

/* A pair has four timestamps, of which one in a thousand may be corrupt. */
#define NOISE_RATE 0.004
#define NOISE_DEVIATIONS 3

/* A member, and the row of a tally that it counts in. */
struct entry {
	const struct member *member;
	uint32_t row;
};

typedef VEC(struct entry) entry_list;

uint32_t violations_allowed(uint32_t support)
{
	double expected = NOISE_RATE * support;
	return (uint32_t)(expected + NOISE_DEVIATIONS * sqrt(expected));
}

bool tally_holds(const struct tally *tally, uint32_t first, uint32_t second)
{
	uint32_t support = tally_both(tally, first, second);
	return support &&
	       support - tally_before(tally, first, second) <= violations_allowed(support);
}

bool groups_are_ordered(const struct scope *scope, uint32_t first, uint32_t second)
{
	return tally_holds(&scope->node_tally, scope->groups.items[first].nodes[0],
	                   scope->groups.items[second].nodes[0]) &&
	       tally_holds(&scope->last_tally, first, second);
}

static struct tally tally_make(size_t size)
{
	return (struct tally){ NEW(uint32_t, size * size), NEW(uint32_t, size * size), size };
}

/* It counts `both` in one direction only; tally_mirror() adds the other. */
static void tally_add(struct tally *tally, const struct scope *scope, const entry_list *entries)
{
	vec_for_each(first, entries) {
		size_t row = first->row * tally->size;
		for (const struct entry *second = first + 1; second <= vec_last(entries);
		     second++) {
			tally->both[row + second->row]++;
			tally->before[row + second->row] +=
				member_precedes(scope, first->member, second->member);
		}
	}
}

static void tally_mirror(struct tally *tally)
{
	for (size_t a = 0; a < tally->size; a++) {
		for (size_t b = 0; b < a; b++) {
			tally->both[a * tally->size + b] += tally->both[b * tally->size + a];
			tally->both[b * tally->size + a] = tally->both[a * tally->size + b];
		}
	}
}

static void count_families(struct scope *scope)
{
	entry_list nodes = { 0 };
	entry_list lasts = { 0 };
	vec_for_each(family, &scope->families) {
		const struct member *members = &scope->members.items[family->first];
		nodes.count = lasts.count = 0;
		for (uint32_t i = 0; i < family->count; i++) {
			const struct member *member = &members[i];
			if (member->group != MODEL_NONE && !member->is_extra)
				vec_push(&nodes, (struct entry){ member, member->node });
			if (member->is_last)
				vec_push(&lasts, (struct entry){ member, member->group });
		}
		tally_add(&scope->node_tally, scope, &nodes);
		tally_add(&scope->last_tally, scope, &lasts);
	}
	tally_mirror(&scope->node_tally);
	tally_mirror(&scope->last_tally);
	vec_free(&nodes);
	vec_free(&lasts);
}

void scope_learn_order(struct scope *scope)
{
	scope->node_tally = tally_make(scope->nodes.count);
	scope->last_tally = tally_make(scope->groups.count);
	scope->order = bit_matrix_make(scope->nodes.count);
	scope->direct = bit_matrix_make(scope->nodes.count);
	scope->pipelined = bit_matrix_make(scope->groups.count);
	count_families(scope);
	for (uint32_t first = 0; first < scope->nodes.count; first++) {
		for (uint32_t second = 0; second < scope->nodes.count; second++) {
			if (tally_holds(&scope->node_tally, first, second))
				bit_matrix_set(&scope->order, first, second);
		}
	}
}
