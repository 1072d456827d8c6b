/* Rows as CSV (RFC 4180), in which text stays text for a spreadsheet. */
#include "base/text.h"
#include "base/units.h"
#include "report/query_render.h"

/* Quotes alone do not keep a spreadsheet from running a formula; an apostrophe does. */
static bool looks_like_formula(struct slice text)
{
	text = slice_trim(text);
	return text.length && strchr("=+-@", text.data[0]);
}

/* Control characters are spelled out, so each row is one line. */
static void write_text(FILE *out, struct slice text)
{
	struct buffer escaped = { 0 };
	text_escape(&escaped, text);
	fputs(looks_like_formula(buffer_slice(&escaped)) ? "\"'" : "\"", out);
	for (size_t i = 0; i < escaped.length; i++) {
		if (escaped.data[i] == '"')
			fputc('"', out);
		fputc(escaped.data[i], out);
	}
	fputc('"', out);
	buffer_free(&escaped);
}

static void write_cell(FILE *out, const struct attribute *cell)
{
	if (cell->type == VALUE_STRING) {
		write_text(out, attribute_slice(cell));
	} else if (cell->type == VALUE_DOUBLE) {
		fputs(real_text(cell->real).text, out);
	} else {
		struct buffer text = { 0 };
		attribute_format(cell, &text);
		fputs(buffer_slice(&text).data, out);
		buffer_free(&text);
	}
}

void query_write_csv(FILE *out, const struct query_result *result, const char *time,
                     bool with_header)
{
	if (with_header && time)
		fputs("\"time\",", out);
	for (size_t i = 0; with_header && i < result->column_count; i++) {
		write_text(out, slice_of(result->columns[i]));
		fputc(i + 1 < result->column_count ? ',' : '\n', out);
	}
	for (size_t row = 0; row < result->row_count; row++) {
		const struct attribute *cells = query_result_row(result, row);
		if (time) {
			write_text(out, slice_of(time));
			fputc(',', out);
		} else if (result->column_count == 1 && cells->type == VALUE_EMPTY) {
			fputs("\"\"", out); /* readers skip an empty line */
		}
		for (size_t i = 0; i < result->column_count; i++) {
			write_cell(out, &cells[i]);
			fputc(i + 1 < result->column_count ? ',' : '\n', out);
		}
	}
}
