/* The search for items, and conjunctions of them, whose rates differ between the sides. */
#pragma once

#include "analysis/patterns/items.h"

#define FALSE_DISCOVERY_RATE 0.01
#define PATTERNS_MAX 32
/* For the tests that decide only whether one pattern adds anything to another. */
#define SECOND_TEST_LEVEL 0.001

struct itemset {
	const struct item *items[PATTERN_ITEMS_MAX];
	size_t count;
	const uint64_t *holds, *scope;
	struct contrast sides;
	double strength, p_value;
};

typedef VEC(struct itemset) itemset_list;

struct itemsets {
	itemset_list promising; /* those that may yet prove to be discoveries */
	/* By size. When the search is cut, all that it chose from. */
	size_t tried[PATTERN_ITEMS_MAX];
	bool is_cut;
};

/* The strata share an allowance of work. The result borrows from the rows and the items; the caller
 * frees its list. */
struct itemsets itemsets_search(struct rows *rows, const struct items *items, size_t stratum_count);

enum pattern_class itemset_class(const struct itemset *itemset);
bool itemset_has(const struct itemset *itemset, const struct item *item);
/* For vec_sort: the strongest first, and of equals the one that says it best. */
int itemset_compare(const void *left, const void *right);
