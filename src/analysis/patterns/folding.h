/* One cause shows in many itemsets. Folding keeps the strongest, and each further one that still
 * tells the sides apart when those that it depends on are held fixed. */
#pragma once

#include "analysis/patterns/itemsets.h"

struct survivor {
	struct itemset itemset;
	VEC(const struct item *) twins; /* items of nearly the same rows */
	size_t folded;
};

struct survivors {
	VEC(struct survivor) all;
	bool is_cut;
};

/* Reorders the itemsets. The result borrows what they do. */
struct survivors itemsets_fold(struct rows *rows, itemset_list *itemsets);
void survivors_free(struct survivors *survivors);
