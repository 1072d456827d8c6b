#include "base/edit_distance.h"

#include <string.h>

#include "base/memory.h"

size_t edit_distance(const void *a, size_t a_count, const void *b, size_t b_count, size_t size)
{
	size_t *row = NEW(size_t, b_count + 1);
	for (size_t j = 0; j <= b_count; j++)
		row[j] = j;
	for (size_t i = 0; i < a_count; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 0; j < b_count; j++) {
			bool differs = memcmp((const char *)a + i * size,
			                      (const char *)b + j * size, size) != 0;
			size_t replaced = diagonal + differs;
			diagonal = row[j + 1];
			row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
		}
	}
	size_t distance = row[b_count];
	free(row);
	return distance;
}
