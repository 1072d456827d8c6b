/* Growable arrays. A zeroed one is empty and ready; pushing may move the items. */
#pragma once

#include <string.h>

#include "base/memory.h"

#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type */                      \
		size_t count, capacity;                                                            \
	}

#define vec_reserve(vec, wanted)                                                                   \
	((vec)->items = (__typeof__((vec)->items))vec_grow((vec)->items, &(vec)->capacity, wanted, \
	                                                   sizeof(*(vec)->items)))

#define vec_push(vec, ...)                                                                         \
	do {                                                                                       \
		vec_reserve(vec, (vec)->count + 1);                                                \
		(vec)->items[(vec)->count] = (__VA_ARGS__);                                        \
		(vec)->count++;                                                                    \
	} while (0)

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* `item` points at each element in turn. */
#define vec_for_each(item, vec)                                                                    \
	for (__typeof__(*(vec)->items) *item = (vec)->items; /* NOLINT(bugprone-macro-*) */        \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define vec_sort(vec, compare)                                                                     \
	array_sort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare)

#define vec_remove_first(vec, gone)                                                                \
	((vec)->count = array_remove_first((vec)->items, (vec)->count, gone, sizeof(*(vec)->items)))

#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	if (items && wanted <= *capacity)
		return items;
	*capacity = MAX(wanted, *capacity * 2 + 8);
	return memory_resize(items, *capacity, item_size);
}

/* qsort, which must not be given the null pointer of an empty array. */
static inline void array_sort(void *items, size_t count, size_t size,
                              int (*compare)(const void *, const void *))
{
	if (items && count > 1)
		qsort(items, count, size, compare);
}

/* Returns how many are left. */
static inline size_t array_remove_first(void *items, size_t count, size_t gone, size_t size)
{
	if (items && gone)
		memmove(items, (char *)items + gone * size, (count - gone) * size);
	return count - gone;
}
