/* Goes through the rows of a table, and passes on those that fit its header. */
#pragma once

#include "formats/csv/columns.h"
#include "formats/decode/decoder.h"

struct table_walk {
	struct decoder *decoder; /* its position is that of the row */
	const struct table_layout *layout;
	bool may_be_cut; /* the text is the file's last row, and has no line end */
	struct csv_row row;
};

/* Frees the walk's row when it is done. */
void table_walk(struct table_walk *walk, struct slice rows, void (*use)(void *context),
                void *context);

/* Empty if the table or the row has no such cell. */
static inline struct slice table_cell(const struct table_layout *layout, const struct csv_row *row,
                                      enum field field)
{
	size_t column = layout->column_of[field];
	return column < row->cells.count ? row->cells.items[column] : slice_of("");
}
