/* Mutual exclusion: two groups that never overlap, and come in either order. Short segments can do
 * that by chance, and those that follow a lock do it as a side effect. So one must also be seen to
 * take over from the other: their gaps pile up near zero. */
#include "analysis/model/gaps.h"

#define EACH_ORDER_MIN 3
#define RARE_HANDOVERS_MIN 2
#define EXAMINED_MEMBERS_MAX 500000000 /* a pair takes a pass over the sample */

/* The members of two groups, each set against the one of the other group before it. */
struct encounter {
	gap_list gaps; /* the row says whether the second group came last */
	uint32_t support, overlaps;
};

struct search {
	const struct causal_model *model;
	struct scope *scope;
	struct bit_matrix apart, excluding, adjacent; /* groups */
};

/* What the tally can rule out without a look at the families. */
static bool may_exclude(const struct search *search, uint32_t first, uint32_t second)
{
	const struct activity_kind *first_kind = group_kind(search->model, search->scope, first);
	const struct activity_kind *second_kind = group_kind(search->model, search->scope, second);
	if (!first_kind || !second_kind || first_kind->task == second_kind->task)
		return false;

	const struct tally *tally = &search->scope->node_tally;
	uint32_t a = search->scope->groups.items[first].nodes[0];
	uint32_t b = search->scope->groups.items[second].nodes[0];
	uint32_t forward = tally_before(tally, a, b);
	uint32_t backward = tally_before(tally, b, a);
	uint32_t overlaps = tally_both(tally, a, b) - forward - backward;
	return overlaps <= violations_allowed(tally_both(tally, a, b)) &&
	       MIN(forward, backward) >= MAX(EACH_ORDER_MIN, overlaps);
}

static void meet_in_family(const struct search *search, const struct family *family,
                           struct group_pair pair, struct encounter *encounter)
{
	const struct member *members = &search->scope->members.items[family->first];
	const struct member *latest[2] = { NULL, NULL };
	for (const struct member *member = members; member < members + family->count; member++) {
		if (member->group != pair.first && member->group != pair.second)
			continue;
		bool is_second = member->group == pair.second;
		const struct member *other = latest[!is_second];
		if (!latest[is_second] || member->end_ns > latest[is_second]->end_ns)
			latest[is_second] = member;
		if (!other)
			continue;
		encounter->support++;
		if (!member_precedes(search->scope, other, member)) {
			encounter->overlaps++;
			continue;
		}
		vec_push(&encounter->gaps,
		         (struct gap){ member->start_ns - other->end_ns, is_second });
	}
}

/* A plain wait has a handover too, and corrupt times may reverse it a few times. So an order that
 * is no commoner than those needs handovers of its own. */
static bool goes_both_ways(const struct encounter *encounter, size_t pile)
{
	size_t orders[2] = { 0 };
	size_t handovers[2] = { 0 };
	for (size_t i = 0; i < encounter->gaps.count; i++) {
		orders[encounter->gaps.items[i].row]++;
		handovers[encounter->gaps.items[i].row] += i < pile;
	}
	bool rarer = orders[1] < orders[0];
	return orders[rarer] > violations_allowed(encounter->support) ||
	       handovers[rarer] >= RARE_HANDOVERS_MIN;
}

/* Sets the pair's counts; and its handover, if there is evidence of one. */
static bool hands_over(const struct search *search, struct group_pair *pair)
{
	struct encounter encounter = { 0 };
	vec_for_each(family, &search->scope->families)
		meet_in_family(search, family, *pair, &encounter);
	pair->support = encounter.support;
	pair->violations = encounter.overlaps;

	gaps_sort(&encounter.gaps);
	size_t pile = gaps_pile(&encounter.gaps, 0, search->scope->tick_ns);
	const struct model_group *groups = search->scope->groups.items;
	int64_t held_ns = MAX(groups[pair->first].median_ns, groups[pair->second].median_ns);
	bool is_evident = pile > 2 * (size_t)encounter.overlaps &&
	                  encounter.gaps.items[pile - 1].ns <= held_ns / 2 &&
	                  goes_both_ways(&encounter, pile);
	if (is_evident)
		pair->handover = gaps_lag(&encounter.gaps, pile, search->scope->tick_ns);
	vec_free(&encounter.gaps);
	return is_evident;
}

static void set_both_ways(struct bit_matrix *matrix, uint32_t a, uint32_t b)
{
	bit_matrix_set(matrix, a, b);
	bit_matrix_set(matrix, b, a);
}

static void find_adjacent(struct search *search)
{
	vec_for_each(family, &search->scope->families) {
		const struct member *members = &search->scope->members.items[family->first];
		for (const struct member *next = members; next < members + family->count; next++) {
			if (next->group != MODEL_NONE && next->previous != MODEL_NONE &&
			    members[next->previous].group != MODEL_NONE)
				bit_matrix_set(&search->adjacent, members[next->previous].group,
				               next->group);
		}
	}
}

/* With two contenders, only one can be waiting at a time. A wait shows by overlapping the hold. */
static bool are_waits_for_a_lock(const struct search *search, struct group_pair waits)
{
	size_t count = search->scope->groups.count;
	for (uint32_t hold = 0; hold < count; hold++) {
		if (!bit_matrix_has(&search->adjacent, waits.first, hold) ||
		    bit_matrix_has(&search->apart, waits.second, hold))
			continue;
		for (uint32_t other = 0; other < count; other++) {
			if (bit_matrix_has(&search->adjacent, waits.second, other) &&
			    bit_matrix_has(&search->excluding, hold, other))
				return true;
		}
	}
	return false;
}

static bool neighbour_excludes(const struct search *search, uint32_t group, uint32_t other)
{
	for (uint32_t next = 0; next < search->scope->groups.count; next++) {
		if (bit_matrix_has(&search->excluding, next, other) &&
		    (bit_matrix_has(&search->adjacent, group, next) ||
		     bit_matrix_has(&search->adjacent, next, group)))
			return true;
	}
	return false;
}

/* A lock may be held for several segments, of which only the outer ones take over. */
static void extend_along_tasks(struct search *search)
{
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		vec_for_each(pair, &search->scope->exclusions) {
			if (bit_matrix_has(&search->excluding, pair->first, pair->second) ||
			    !(neighbour_excludes(search, pair->first, pair->second) ||
			      neighbour_excludes(search, pair->second, pair->first)))
				continue;
			set_both_ways(&search->excluding, pair->first, pair->second);
			has_grown = true;
		}
	}
}

static void consider(struct search *search, struct group_pair pair)
{
	bool is_evident = hands_over(search, &pair);
	if (pair.violations > violations_allowed(pair.support))
		return;
	vec_push(&search->scope->exclusions, pair);
	set_both_ways(&search->apart, pair.first, pair.second);
	if (is_evident)
		set_both_ways(&search->excluding, pair.first, pair.second);
}

void scope_learn_exclusions(const struct causal_model *model, struct scope *scope)
{
	size_t count = scope->groups.count;
	struct search search = {
		.model = model,
		.scope = scope,
		.apart = bit_matrix_make(count),
		.excluding = bit_matrix_make(count),
		.adjacent = bit_matrix_make(count),
	};
	size_t budget = EXAMINED_MEMBERS_MAX / MAX(scope->members.count, 1);
	for (uint32_t second = 0; second < count; second++) {
		for (uint32_t first = 0; first < second; first++) {
			if (!may_exclude(&search, first, second))
				continue;
			scope->is_search_cut |= !budget;
			if (!budget)
				continue;
			consider(&search, (struct group_pair){ .first = first, .second = second });
			budget--;
		}
	}
	find_adjacent(&search);
	extend_along_tasks(&search);

	size_t kept = 0;
	vec_for_each(pair, &scope->exclusions) {
		if (bit_matrix_has(&search.excluding, pair->first, pair->second) &&
		    !are_waits_for_a_lock(&search, *pair))
			scope->exclusions.items[kept++] = *pair;
	}
	scope->exclusions.count = kept;
	bit_matrix_free(&search.apart);
	bit_matrix_free(&search.excluding);
	bit_matrix_free(&search.adjacent);
}
