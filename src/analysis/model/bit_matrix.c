#include "analysis/model/bit_matrix.h"

struct bit_matrix bit_matrix_make(size_t size)
{
	size_t row_words = size / 64 + 1;
	return (struct bit_matrix){ NEW(uint64_t, size * row_words), size, row_words };
}

struct bit_matrix bit_matrix_copy(const struct bit_matrix *matrix)
{
	struct bit_matrix copy = *matrix;
	copy.words = memory_duplicate(matrix->words, copy.size * copy.row_words, sizeof(uint64_t));
	return copy;
}

/* Warshall's algorithm, a word at a time. */
void bit_matrix_close(struct bit_matrix *matrix)
{
	for (size_t via = 0; via < matrix->size; via++) {
		const uint64_t *onward = &matrix->words[via * matrix->row_words];
		for (size_t from = 0; from < matrix->size; from++) {
			if (!bit_matrix_has(matrix, from, via))
				continue;
			for (size_t word = 0; word < matrix->row_words; word++)
				matrix->words[from * matrix->row_words + word] |= onward[word];
		}
	}
}

void bit_matrix_free(struct bit_matrix *matrix)
{
	free(matrix->words);
	*matrix = (struct bit_matrix){ 0 };
}
