/* Heap allocation for Pythia's own process. Running out of memory ends it with a message, so
 * callers have no failure to handle. The runtime, which lives in other programs, never uses this.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed array, released with free(). */
#define NEW(type, count) ((type *)memory_alloc(count, sizeof(type)))

__attribute__((noreturn)) void memory_run_out(void); /* when a library says that it has */

__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_duplicate(const void *memory, size_t count,
                                                        size_t size);
