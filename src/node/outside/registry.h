/* Pointers by a pair of integers, which can also be walked and removed. It does not own them. A
 * zeroed registry is empty and ready. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct registry_key {
	uint64_t a, b;
};

struct registry {
	VEC(struct registry_row {
		struct registry_key key;
		void *item;
	}) rows;
	struct map index;
};

void *registry_get(const struct registry *registry, struct registry_key key); /* or NULL */
void registry_put(struct registry *registry, struct registry_key key, void *item);
void registry_remove(struct registry *registry, struct registry_key key); /* if it is there */
void registry_free(struct registry *registry);

static inline struct registry_key registry_key(uint64_t number)
{
	return (struct registry_key){ number, 0 };
}

/* From the last row to the first, so the body may remove the current one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable of that type */
#define registry_for_each(type, each, registry)                                                    \
	for (size_t each##_row = (registry)->rows.count; each##_row--;)                            \
		for (type *each = (registry)->rows.items[each##_row].item; each; each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */
