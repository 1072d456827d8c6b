/* Attributes as items: each frequent value of a label, and the two sides of a number's most telling
 * threshold. */
#pragma once

#include "analysis/patterns/items.h"

/* Set `ignored_key` and zero the rest. It borrows from the traces. */
struct values {
	const struct symbol *ignored_key;
	VEC(struct attribute_column) columns;
	struct map index;
	bool is_cut;
};

/* Reads the span's attributes or, if `owner` has no name, those of its process. `ran` is the set of
 * rows in which the owner runs, and may still grow. Rows come in order. */
void values_read(struct values *values, struct frame owner, const uint64_t *ran,
                 const struct span *span, size_t row);
void values_to_items(const struct values *values, struct rows *rows, struct items *items);
void values_free(struct values *values);
