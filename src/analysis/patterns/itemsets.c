#include "analysis/patterns/itemsets.h"

#include <math.h>

#define SUPPORT_MIN 4
#define RATE_RATIO_MIN 1.25
#define PAIRS_EXTENDED 16
#define STRENGTH_MIN 6 /* no exact test is needed to see that less is no discovery */
/* Conjunctions may cost this many words of a set, so that they stay cheap beside reading. */
#define WORDS_AT_LEAST 200000
#define WORDS_PER_SPAN 4
#define WORDS_PER_TRIAL 16 /* what a trial costs beside its sets */

struct search {
	struct rows *rows;
	itemset_list pool; /* the single items that conjunctions are made of, the strongest first */
	itemset_list pairs;
	size_t trials_left;
	uint64_t *holds, *scope, *rest, *within; /* scratch */
	struct itemsets out;
};

enum pattern_class itemset_class(const struct itemset *itemset)
{
	if (!itemset->sides.outside.hits)
		return PATTERN_ONLY_AFTER;
	return itemset->sides.inside.hits ? PATTERN_DIFFERENT_RATES : PATTERN_ONLY_BEFORE;
}

bool itemset_has(const struct itemset *itemset, const struct item *item)
{
	for (size_t i = 0; i < itemset->count; i++) {
		if (itemset->items[i] == item)
			return true;
	}
	return false;
}

static bool leans_after(const struct itemset *itemset)
{
	return contrast_correlation(itemset->sides) > 0;
}

int itemset_compare(const void *left, const void *right)
{
	const struct itemset *a = left;
	const struct itemset *b = right;
	const int orders[] = {
		/* Complements differ by rounding. */
		COMPARE((float)b->strength, (float)a->strength),
		COMPARE(itemset_class(a), itemset_class(b)),
		COMPARE(leans_after(b), leans_after(a)),
		COMPARE(a->count, b->count),
		COMPARE(a->items[0]->fact.kind, b->items[0]->fact.kind),
		COMPARE(a->items[0]->fact.call_count, b->items[0]->fact.call_count),
	};
	for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
		if (orders[i])
			return orders[i];
	}
	for (size_t i = 0; i < a->count; i++) {
		if (a->items[i] != b->items[i])
			return COMPARE(a->items[i], b->items[i]);
	}
	return 0;
}

/* False if it is too rare, or too common, to tell anything. */
static bool measure(const struct rows *rows, struct itemset *itemset)
{
	struct contrast sides = rows_by_side(rows, itemset->holds, itemset->scope);
	size_t hits = sides.outside.hits + sides.inside.hits;
	size_t misses = sides.outside.total + sides.inside.total - hits;
	if (hits < SUPPORT_MIN || misses < SUPPORT_MIN || !sides.outside.total ||
	    !sides.inside.total)
		return false;
	itemset->sides = sides;
	itemset->strength = contrast_strength(sides);
	return true;
}

static bool are_far_apart(double a, double b)
{
	return fmax(a, b) >= RATE_RATIO_MIN * fmin(a, b);
}

/* With enough requests, any difference is significant. */
static bool differs_notably(struct contrast sides)
{
	double before = (double)sides.outside.hits / (double)sides.outside.total;
	double after = (double)sides.inside.hits / (double)sides.inside.total;
	return are_far_apart(before, after) || are_far_apart(1 - before, 1 - after);
}

/* Sets its p-value. False if that is too large even for the last of a full list of patterns. */
static bool is_promising(const struct search *search, struct itemset *itemset)
{
	if (itemset->strength < STRENGTH_MIN || !differs_notably(itemset->sides))
		return false;
	itemset->p_value = contrast_p_value(itemset->sides);
	for (size_t i = 0; i < itemset->count; i++)
		itemset->p_value *= itemset->items[i]->choices;
	size_t tried = search->out.tried[itemset->count - 1];
	return itemset->p_value * PATTERN_ITEMS_MAX * (double)tried <=
	       FALSE_DISCOVERY_RATE * (double)MIN(tried, PATTERNS_MAX);
}

static bool is_significant(struct contrast contrast, bool is_higher_inside)
{
	return (contrast_correlation(contrast) > 0) == is_higher_inside &&
	       contrast_p_value(contrast) <= SECOND_TEST_LEVEL;
}

static bool beats_its_pairs(struct search *search, const struct itemset *single)
{
	const struct rows *rows = search->rows;
	const struct item *item = single->items[0];
	for (size_t i = 0; i < ARRAY_LEN(item->pairs) && item->pairs[i]; i++) {
		rows_intersect(rows, search->within, item->scope, item->pairs[i]);
		if (!is_significant(rows_by_side(rows, item->holds, search->within),
		                    leans_after(single)))
			return false;
	}
	return true;
}

static uint64_t hash_rows(const struct rows *rows, const uint64_t *set)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < rows->words; i++)
		hash = hash_pair(hash, set[i]);
	return hash;
}

/* Of items with the same rows, conjunctions need only one: that makes them closed. Sequences stay
 * out, as they mostly stand for the absence of some call. */
static void try_singles(struct search *search, const struct items *items)
{
	itemset_list singles = { 0 };
	vec_for_each(item, &items->all) {
		struct itemset single = {
			.items = { item }, .count = 1, .holds = item->holds, .scope = item->scope
		};
		if (measure(search->rows, &single))
			vec_push(&singles, single);
	}
	vec_sort(&singles, itemset_compare);
	search->out.tried[0] = singles.count;

	struct map seen = { 0 };
	vec_for_each(single, &singles) {
		if (is_promising(search, single) && beats_its_pairs(search, single))
			vec_push(&search->out.promising, *single);
		uint32_t fresh = seen.count;
		if (single->items[0]->fact.kind != ITEM_SEQUENCE &&
		    map_get_or_add(&seen, hash_rows(search->rows, single->holds), 0, fresh) ==
		            fresh)
			vec_push(&search->pool, *single);
	}
	map_free(&seen);
	vec_free(&singles);
}

/* The item must sharpen the rest, and by more than two unrelated patterns would: either they go
 * together on the conjunction's side, or they avoid each other on the other. */
static bool needs_item(struct search *search, const struct itemset *itemset, size_t position)
{
	const struct rows *rows = search->rows;
	const uint64_t *item = itemset->items[position]->holds;
	uint64_t *rest = rows_intersect(rows, search->rest, itemset->scope, itemset->scope);
	for (size_t i = 0; i < itemset->count; i++) {
		if (i != position)
			rows_intersect(rows, rest, rest, itemset->items[i]->holds);
	}
	bool is_after = leans_after(itemset);
	if (!is_significant(rows_by_side(rows, item, rest), is_after))
		return false;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		rows_intersect(rows, search->within, itemset->scope, rows->sides[side]);
		bool is_own_side = (side == SIDE_AFTER) == is_after;
		if (is_significant(rows_contrast(rows, item, rest, search->within), is_own_side))
			return true;
	}
	return false;
}

/* "Slow with a=1 or with b=1" is said better by those two than by "fast with a=0 and b=0". */
static bool describes_the_norm(const struct itemset *itemset)
{
	for (size_t i = 0; i < itemset->count; i++) {
		if (itemset->items[i]->fact.kind != ITEM_ATTRIBUTE)
			return false;
	}
	return !leans_after(itemset) &&
	       2 * itemset->sides.outside.hits > itemset->sides.outside.total;
}

static bool beats_its_parts(struct search *search, const struct itemset *itemset)
{
	for (size_t i = 0; i < itemset->count; i++) {
		if (!needs_item(search, itemset, i))
			return false;
	}
	return !describes_the_norm(itemset);
}

static void intersect_items(const struct rows *rows, struct itemset *itemset, uint64_t *holds,
                            uint64_t *scope)
{
	itemset->holds = itemset->items[0]->holds;
	itemset->scope = itemset->items[0]->scope;
	for (size_t i = 1; i < itemset->count; i++) {
		itemset->holds =
			rows_intersect(rows, holds, itemset->holds, itemset->items[i]->holds);
		itemset->scope =
			rows_intersect(rows, scope, itemset->scope, itemset->items[i]->scope);
	}
}

/* Nothing can sharpen what only one side has. */
static bool can_be_sharpened(const struct itemset *itemset)
{
	return itemset_class(itemset) == PATTERN_DIFFERENT_RATES;
}

static void try_with(struct search *search, struct itemset itemset, const struct itemset *single)
{
	struct rows *rows = search->rows;
	if (!can_be_sharpened(&itemset) || !can_be_sharpened(single) ||
	    itemset_has(&itemset, single->items[0]))
		return;
	if (!search->trials_left) {
		search->out.is_cut = true;
		return;
	}
	search->trials_left--;
	double stronger_part = fmax(itemset.strength, single->strength);
	itemset.items[itemset.count++] = single->items[0];
	intersect_items(rows, &itemset, search->holds, search->scope);
	if (!measure(rows, &itemset))
		return;
	if (itemset.count == 2 && itemset.strength >= stronger_part + STRENGTH_MIN)
		vec_push(&search->pairs, itemset);
	if (!is_promising(search, &itemset) || !beats_its_parts(search, &itemset))
		return;
	intersect_items(rows, &itemset, rows_new_set(rows), rows_new_set(rows));
	vec_push(&search->out.promising, itemset);
}

static void try_conjunctions(struct search *search, size_t stratum_count)
{
	const itemset_list *pool = &search->pool;
	size_t words = WORDS_AT_LEAST / stratum_count + WORDS_PER_SPAN * search->rows->span_count;
	size_t trials = words / (search->rows->words + WORDS_PER_TRIAL);
	search->out.tried[1] = pool->count * (pool->count - 1) / 2;
	search->out.tried[2] = search->out.tried[1] * (pool->count - 2) / 3;

	search->trials_left = trials;
	for (size_t last = 1; last < pool->count && !search->out.is_cut; last++) {
		for (size_t first = 0; first < last; first++)
			try_with(search, pool->items[first], &pool->items[last]);
	}

	search->trials_left = trials;
	vec_sort(&search->pairs, itemset_compare);
	size_t extended = MIN(search->pairs.count, PAIRS_EXTENDED);
	vec_for_each(single, pool) {
		for (size_t pair = 0; pair < extended; pair++)
			try_with(search, search->pairs.items[pair], single);
	}
}

struct itemsets itemsets_search(struct rows *rows, const struct items *items, size_t stratum_count)
{
	struct search search = {
		.rows = rows,
		.holds = rows_new_set(rows),
		.scope = rows_new_set(rows),
		.rest = rows_new_set(rows),
		.within = rows_new_set(rows),
	};
	try_singles(&search, items);
	if (search.pool.count > 1)
		try_conjunctions(&search, stratum_count);
	vec_free(&search.pool);
	vec_free(&search.pairs);
	return search.out;
}
