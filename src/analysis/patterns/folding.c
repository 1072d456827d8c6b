#include "analysis/patterns/folding.h"

#include <math.h>

#define TWIN_CORRELATION 0.9
#define CONDITIONS_MAX 6
#define ITEMSETS_MAX 2048

struct folder {
	struct rows *rows;
	struct survivors out;
	uint64_t *scratch;
};

/* Any call that comes or goes makes and breaks sequences around it. */
static bool is_incidental(const struct itemset *itemset)
{
	return itemset->items[0]->fact.kind == ITEM_SEQUENCE && !itemset->items[0]->is_swap;
}

/* Conjunctions come before their parts, and calls before the sequences that they change. */
static int compare_turns(const void *left, const void *right)
{
	const struct itemset *a = left;
	const struct itemset *b = right;
	int order = COMPARE(b->count > 1, a->count > 1);
	if (!order)
		order = COMPARE(is_incidental(a), is_incidental(b));
	return order ? order : itemset_compare(a, b);
}

static bool are_of_one_attribute(const struct item *a, const struct item *b)
{
	return a == b || (a->fact.key && a->fact.key == b->fact.key &&
	                  frame_equals(a->fact.operation, b->fact.operation));
}

/* Of one attribute, or one order of two calls and the other. */
static bool are_alternatives(const struct item *a, const struct item *b)
{
	if (a->is_swap && b->is_swap)
		return a->caller == b->caller && frame_equals(a->fact.calls[0], b->fact.calls[1]) &&
		       frame_equals(a->fact.calls[1], b->fact.calls[0]);
	return are_of_one_attribute(a, b);
}

static bool has_alternative(const struct survivor *survivor, const struct item *item)
{
	for (size_t i = 0; i < survivor->itemset.count; i++) {
		if (are_alternatives(survivor->itemset.items[i], item))
			return true;
	}
	vec_for_each(twin, &survivor->twins) {
		if (are_alternatives(*twin, item))
			return true;
	}
	return false;
}

static bool is_related(const struct survivor *survivor, const struct itemset *itemset)
{
	for (size_t i = 0; i < itemset->count; i++) {
		if (!has_alternative(survivor, itemset->items[i]))
			return false;
	}
	return true;
}

/* Any two patterns go together, by way of the sides. These do so within a side. */
static bool depends_on(struct folder *folder, const struct itemset *itemset, const uint64_t *other)
{
	const struct rows *rows = folder->rows;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		rows_intersect(rows, folder->scratch, itemset->scope, rows->sides[side]);
		struct contrast contrast =
			rows_contrast(rows, itemset->holds, other, folder->scratch);
		if (contrast_p_value(contrast) <= SECOND_TEST_LEVEL)
			return true;
	}
	return false;
}

/* Compares the sides only among rows that agree on every condition. */
static bool differs_given(struct folder *folder, const struct itemset *itemset,
                          struct survivor *const *conditions, size_t count)
{
	const struct rows *rows = folder->rows;
	uint64_t *cell = folder->scratch;
	struct stratified_rates rates = { 0 };
	for (unsigned met = 0; met < 1U << count; met++) {
		memcpy(cell, itemset->scope, rows->words * sizeof(*cell));
		for (size_t i = 0; i < count; i++) {
			const uint64_t *holds = conditions[i]->itemset.holds;
			for (size_t word = 0; word < rows->words; word++)
				cell[word] &= met >> i & 1 ? holds[word] : ~holds[word];
		}
		struct contrast sides = rows_by_side(rows, itemset->holds, cell);
		stratified_rates_add(&rates, sides.inside, sides.outside);
	}
	return (rates.excess > 0) == (contrast_correlation(itemset->sides) > 0) &&
	       stratified_p_value(rates) <= SECOND_TEST_LEVEL;
}

/* What holds in the other rows, and only on the other side, is worth saying as well. */
static bool is_twin(const struct folder *folder, struct survivor *survivor,
                    const struct itemset *itemset)
{
	double correlation = contrast_correlation(rows_contrast(
		folder->rows, itemset->holds, survivor->itemset.holds, itemset->scope));
	if (fabs(correlation) < TWIN_CORRELATION)
		return false;
	if (is_incidental(itemset))
		return true;
	if (itemset_class(itemset) != itemset_class(&survivor->itemset))
		return false;
	if (correlation > 0 && itemset->count == 1)
		vec_push(&survivor->twins, itemset->items[0]);
	return true;
}

/* The survivor that it follows from; NULL if it stands by itself. */
static struct survivor *find_source(struct folder *folder, const struct itemset *itemset)
{
	vec_for_each(survivor, &folder->out.all) {
		if (is_twin(folder, survivor, itemset))
			return survivor;
	}
	struct survivor *conditions[CONDITIONS_MAX];
	size_t count = 0;
	vec_for_each(survivor, &folder->out.all) {
		if (count < CONDITIONS_MAX &&
		    (is_related(survivor, itemset) ||
		     depends_on(folder, itemset, survivor->itemset.holds)))
			conditions[count++] = survivor;
	}
	return count && !differs_given(folder, itemset, conditions, count) ? conditions[0] : NULL;
}

struct survivors itemsets_fold(struct rows *rows, itemset_list *itemsets)
{
	struct folder folder = { .rows = rows, .scratch = rows_new_set(rows) };
	vec_sort(itemsets, itemset_compare);
	folder.out.is_cut = itemsets->count > ITEMSETS_MAX;
	itemsets->count = MIN(itemsets->count, ITEMSETS_MAX);
	vec_sort(itemsets, compare_turns);
	vec_for_each(itemset, itemsets) {
		struct survivor *source = find_source(&folder, itemset);
		if (source) {
			source->folded++;
		} else if (folder.out.all.count < PATTERNS_MAX) {
			vec_push(&folder.out.all, (struct survivor){ .itemset = *itemset });
		} else {
			folder.out.is_cut = true;
			break;
		}
	}
	return folder.out;
}

void survivors_free(struct survivors *survivors)
{
	vec_for_each(survivor, &survivors->all)
		vec_free(&survivor->twins);
	vec_free(&survivors->all);
}
