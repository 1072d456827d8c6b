/* Bags of items that never change, so that a union can share its parts and takes constant time.
 *
 * Whenever a bag has grown to twice what it is known to need, its items are compacted. So reading a
 * bag takes time by what it needs, however much went into it. NULL is the empty bag. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct bag;

typedef VEC(const void *) item_list;

/* Set the first three members, and zero the rest. */
struct bag_maker {
	struct arena *arena;
	/* Leaves as few items as say the same. */
	void (*compact)(void *context, item_list *items);
	void *context;
	item_list items;
};

const struct bag *bag_of(struct bag_maker *maker, const item_list *items); /* that are compact */
const struct bag *bag_union(struct bag_maker *maker, const struct bag *a, const struct bag *b);
void bag_list(const struct bag *bag, item_list *out); /* appends its items */
void bag_maker_free(struct bag_maker *maker);
