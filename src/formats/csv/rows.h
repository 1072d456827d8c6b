/* The syntax of delimited text (RFC 4180, leniently). A quote is special only at the start of a
 * cell, so a stray one, as in 5" disk, harms nothing. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct csv_dialect {
	char delimiter;
	char line_end; /* \n, with or without a \r before it; or a lone \r */
};

/* A zeroed row is ready, and can be reused. */
struct csv_row {
	VEC(struct slice) cells; /* unquoted and trimmed; past ROW_MAX_CELLS, the rest is one */
	size_t line_count;
	bool has_open_quote;
};

/* Takes the next row off `rest`. Cells point into the text, or into `arena` if they had to change.
 */
void csv_take_row(struct csv_dialect dialect, struct slice *rest, struct csv_row *row,
                  struct arena *arena);
bool csv_row_is_blank(const struct csv_row *row);

/* The length of the whole rows at the start of `text`, each with its line end. */
size_t csv_whole_rows(struct csv_dialect dialect, struct slice text);
