#include "query/evaluate/bag.h"

struct bag {
	size_t size;
	size_t least_size;               /* that compacting could leave */
	const void **items;              /* NULL in a union */
	const struct bag *large, *small; /* the parts of a union */
};

const struct bag *bag_of(struct bag_maker *maker, const item_list *items)
{
	if (!items->count)
		return NULL;
	struct bag *bag = ARENA_NEW(maker->arena, struct bag, 1);
	bag->size = bag->least_size = items->count;
	bag->items = arena_duplicate(maker->arena, items->items, items->count, sizeof(void *));
	return bag;
}

/* It recurses only into the smaller part, so at most 64 deep. */
void bag_list(const struct bag *bag, item_list *out)
{
	if (!bag)
		return;
	for (; !bag->items; bag = bag->large)
		bag_list(bag->small, out);
	vec_reserve(out, out->count + bag->size);
	memcpy(out->items + out->count, bag->items, bag->size * sizeof(void *));
	out->count += bag->size;
}

const struct bag *bag_union(struct bag_maker *maker, const struct bag *a, const struct bag *b)
{
	if (!a || !b)
		return a ?: b;
	struct bag both = {
		.size = a->size + b->size,
		.least_size = MAX(a->least_size, b->least_size),
		.large = a->size < b->size ? b : a,
		.small = a->size < b->size ? a : b,
	};
	if (both.size <= 2 * both.least_size)
		return arena_duplicate(maker->arena, &both, 1, sizeof(both));

	maker->items.count = 0;
	bag_list(&both, &maker->items);
	maker->compact(maker->context, &maker->items);
	return bag_of(maker, &maker->items);
}

void bag_maker_free(struct bag_maker *maker)
{
	vec_free(&maker->items);
}
