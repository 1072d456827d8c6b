/* The rows of a table, one span each. */
#pragma once

#include "formats/csv/columns.h"
#include "formats/decode/decoder.h"

/* `may_be_cut` says that the text is the file's last row, and has no line end. */
void span_table_decode(struct decoder *decoder, const struct table_layout *layout,
                       struct slice rows, bool may_be_cut);

/* Empty if the table or the row has no such cell. */
static inline struct slice table_cell(const struct table_layout *layout, const struct csv_row *row,
                                      enum field field)
{
	size_t column = layout->column_of[field];
	return column < row->cells.count ? row->cells.items[column] : slice_of("");
}
