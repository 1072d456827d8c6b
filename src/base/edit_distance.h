/* Levenshtein's distance: the fewest insertions, deletions and replacements that turn one sequence
 * into the other. Elements are `size` bytes each, and equal if their bytes are. */
#pragma once

#include <stddef.h>

size_t edit_distance(const void *a, size_t a_count, const void *b, size_t b_count, size_t size);
