#include "formats/csv/walk.h"

#include "base/text.h"
#include "formats/bounds.h"

/* Where files were joined, each brought its header along. */
static bool repeats_header(const struct table_walk *walk)
{
	const struct table_layout *layout = walk->layout;
	enum field id = layout->is_log ? FIELD_REQUEST : FIELD_SPAN;
	enum field time = layout->is_log ? FIELD_TIMESTAMP : FIELD_START;
	return slice_equals(table_cell(layout, &walk->row, id),
	                    symbol_slice(layout_header(layout, id))) &&
	       slice_equals(table_cell(layout, &walk->row, time),
	                    symbol_slice(layout_header(layout, time)));
}

/* Spreadsheets add empty cells at the end of a row, and some writers leave them out. */
static bool fits_header(const struct table_walk *walk)
{
	const struct table_layout *layout = walk->layout;
	size_t count = walk->row.cells.count;
	for (size_t i = layout->columns.count; i < count; i++) {
		if (walk->row.cells.items[i].length)
			return false;
	}
	for (size_t i = count; i < layout->columns.count; i++) {
		const struct column *column = &layout->columns.items[i];
		bool is_optional = column->is_attribute || i == layout->column_of[FIELD_ITEM];
		if (column->header->length && (walk->may_be_cut || !is_optional))
			return false;
	}
	return true;
}

static void warn_of_misfit(struct table_walk *walk)
{
	const struct csv_row *row = &walk->row;
	if (row->cells.count > ROW_MAX_CELLS)
		decoder_warn(walk->decoder, "skipped a row with more than the limit of %d cells",
		             ROW_MAX_CELLS);
	else if (row->line_count > 1)
		decoder_warn(walk->decoder,
		             "skipped %zu lines that a quote joins into a row of the wrong width",
		             row->line_count);
	else
		decoder_warn(walk->decoder, "skipped a row that %shas %zu cell%s for %zu columns",
		             walk->may_be_cut ? "is cut off: it " : "", row->cells.count,
		             plural(row->cells.count), walk->layout->columns.count);
}

static bool is_usable(struct table_walk *walk)
{
	const struct csv_row *row = &walk->row;
	if (csv_row_is_blank(row) || repeats_header(walk))
		return false;
	if (row->has_open_quote)
		decoder_warn(walk->decoder,
		             "skipped the last %zu line%s: the file is cut off, or lacks a quote",
		             row->line_count, plural(row->line_count));
	else if (!fits_header(walk))
		warn_of_misfit(walk);
	else
		return true;
	return false;
}

/* Millions of them compress to nothing, so they must cost next to nothing. */
static void skip_empty_lines(struct decoder *decoder, char line_end, struct slice *rows)
{
	size_t count = 0;
	while (count < rows->length && rows->data[count] == line_end)
		count++;
	*rows = slice_range(*rows, count, rows->length);
	decoder->position.byte += count;
	decoder->position.line += count;
}

void table_walk(struct table_walk *walk, struct slice rows, void (*use)(void *context),
                void *context)
{
	struct decoder *decoder = walk->decoder;
	bool is_valid_text = utf8_is_valid(rows);
	while (rows.length && !decoder->out->refusal) {
		struct slice text = rows;
		csv_take_row(walk->layout->dialect, &rows, &walk->row, &decoder->scratch);
		text.length -= rows.length;
		if (!is_valid_text)
			decoder_check_text(decoder, text);
		if (is_usable(walk))
			use(context);
		decoder->position.byte += text.length;
		decoder->position.line += walk->row.line_count;
		skip_empty_lines(decoder, walk->layout->dialect.line_end, &rows);
	}
	vec_free(&walk->row.cells);
}
