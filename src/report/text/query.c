#include <math.h>

#include "base/text.h"
#include "report/query_render.h"
#include "report/text/parts.h"

#define ALIGNED_WIDTH_MAX 100 /* a longer value runs over, and leaves the other rows narrow */

struct column_layout {
	size_t width;
	bool has_numbers;
};

/* To three places, which for a time is to the nanosecond. */
static void format_real(double real, struct buffer *out)
{
	if (fabs(real) < 1 || fabs(real) >= 1e18) {
		buffer_printf(out, "%.4g", real);
		return;
	}
	buffer_printf(out, "%.3f", real);
	while (out->data[out->length - 1] == '0')
		out->length--;
	out->length -= out->data[out->length - 1] == '.';
	out->data[out->length] = '\0';
}

/* Row 0 is the heading. Returns the width. */
static size_t format_cell(const struct query_result *result, size_t row, size_t column,
                          struct buffer *out)
{
	const struct attribute *cell = row ? &query_result_row(result, row - 1)[column] : NULL;
	buffer_clear(out);
	if (!cell)
		text_escape(out, slice_of(result->columns[column]));
	else if (cell->type == VALUE_STRING)
		text_escape(out, attribute_slice(cell));
	else if (cell->type == VALUE_DOUBLE)
		format_real(cell->real, out);
	else if (cell->type == VALUE_EMPTY)
		buffer_append(out, slice_of("null"));
	else
		attribute_format(cell, out);
	return utf8_count(buffer_slice(out));
}

static struct column_layout lay_out(const struct query_result *result, size_t column,
                                    struct buffer *scratch)
{
	struct column_layout layout = { .width = format_cell(result, 0, column, scratch) };
	for (size_t row = 0; row < result->row_count; row++) {
		enum value_type type = query_result_row(result, row)[column].type;
		size_t width = format_cell(result, row + 1, column, scratch);
		layout.has_numbers |= type == VALUE_INT || type == VALUE_DOUBLE;
		if (width <= ALIGNED_WIDTH_MAX)
			layout.width = MAX(layout.width, width);
	}
	return layout;
}

void query_write_table(FILE *out, const struct query_result *result)
{
	struct buffer text = { 0 };
	struct column_layout *layouts = NEW(struct column_layout, result->column_count);
	for (size_t i = 0; i < result->column_count; i++)
		layouts[i] = lay_out(result, i, &text);

	for (size_t row = 0; row <= result->row_count; row++) {
		int owed = 0; /* spaces, which a line does not end with */
		for (size_t i = 0; i < result->column_count; i++) {
			size_t width = format_cell(result, row, i, &text);
			int spare = (int)(layouts[i].width - MIN(width, layouts[i].width));
			int before = layouts[i].has_numbers ? spare : 0;
			fprintf(out, "%*s%s", owed + before, "", buffer_slice(&text).data);
			owed = spare - before + 2;
		}
		fputc('\n', out);
	}
	if (!result->row_count)
		fputs("(no rows)\n", out);
	free(layouts);
	buffer_free(&text);
}

void text_write_query(FILE *out, const struct query_result *result)
{
	struct slice rest = slice_trim(slice_of(result->text));
	for (const char *label = "Query:"; rest.length; label = "") {
		struct slice line = slice_trim(slice_cut(&rest, '\n'));
		if (line.length)
			text_print_line(out, "%-6s %.*s", label, SLICE_ARGS(line));
	}
	fputc('\n', out);
	query_write_table(out, result);
	fputc('\n', out);
}
