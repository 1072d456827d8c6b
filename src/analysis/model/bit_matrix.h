/* A relation among `size` things, a bit per ordered pair. */
#pragma once

#include "base/memory.h"

struct bit_matrix {
	uint64_t *words;
	size_t size, row_words;
};

struct bit_matrix bit_matrix_make(size_t size); /* empty */
struct bit_matrix bit_matrix_copy(const struct bit_matrix *matrix);
void bit_matrix_close(struct bit_matrix *matrix); /* makes it transitive */
void bit_matrix_free(struct bit_matrix *matrix);

static inline bool bit_matrix_has(const struct bit_matrix *matrix, size_t from, size_t to)
{
	return matrix->words[from * matrix->row_words + to / 64] >> (to % 64) & 1;
}

static inline void bit_matrix_set(struct bit_matrix *matrix, size_t from, size_t to)
{
	matrix->words[from * matrix->row_words + to / 64] |= UINT64_C(1) << (to % 64);
}
