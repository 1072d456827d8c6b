/* Many small allocations with one lifetime. A zeroed arena is empty and ready; one thread uses it
 * at a time. */
#pragma once

#include <stdarg.h>

#include "base/slice.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t available;
};

/* A zeroed array that lives until arena_free(). */
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_duplicate(struct arena *arena, const void *memory,
                                                       size_t count, size_t size);
/* A copy of the bytes, followed by a NUL. */
char *arena_string(struct arena *arena, struct slice text);
__attribute__((format(printf, 2, 3))) char *arena_printf(struct arena *arena, const char *format,
                                                         ...);
__attribute__((format(printf, 2, 0))) char *arena_vprintf(struct arena *arena, const char *format,
                                                          va_list arguments);

/* How much of an arena an allocation of `size` bytes uses up. */
size_t arena_footprint(size_t size);

/* Moves all of `other` into `arena`, leaving it empty. Pointers stay valid. */
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena); /* leaves it empty and ready */
