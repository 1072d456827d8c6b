#include "formats/csv/rows.h"

#include "formats/bounds.h"

static size_t find(struct slice text, size_t start, size_t end, char byte)
{
	const char *found = start < end ? memchr(text.data + start, byte, end - start) : NULL;
	return found ? (size_t)(found - text.data) : end;
}

/* The quote that closes a cell whose content starts at `at`, or text.length. */
static size_t find_closing_quote(struct slice text, size_t at)
{
	at = find(text, at, text.length, '"');
	while (at + 1 < text.length && text.data[at + 1] == '"')
		at = find(text, at + 2, text.length, '"');
	return at;
}

static struct slice undouble_quotes(struct slice content, struct arena *arena)
{
	if (find(content, 0, content.length, '"') == content.length)
		return content;
	char *copy = ARENA_NEW(arena, char, content.length);
	size_t length = 0;
	for (size_t i = 0; i < content.length; i += content.data[i] == '"' ? 2 : 1)
		copy[length++] = content.data[i];
	return (struct slice){ copy, length };
}

void csv_take_row(struct csv_dialect dialect, struct slice *rest, struct csv_row *row,
                  struct arena *arena)
{
	struct slice text = *rest;
	size_t row_end = find(text, 0, text.length, dialect.line_end);
	row->cells.count = 0;
	row->line_count = 1;
	row->has_open_quote = false;
	for (size_t at = 0; at <= row_end;) {
		if (row->cells.count == ROW_MAX_CELLS) {
			vec_push(&row->cells, slice_range(text, at, row_end));
			break;
		}
		while (at < row_end && text.data[at] == ' ')
			at++;
		if (at == row_end || text.data[at] != '"') {
			size_t end = find(text, at, row_end, dialect.delimiter);
			vec_push(&row->cells, slice_trim(slice_range(text, at, end)));
			at = end + 1;
			continue;
		}

		size_t close = find_closing_quote(text, at + 1);
		row->has_open_quote = close == text.length;
		for (; row_end < close; row->line_count++)
			row_end = find(text, row_end + 1, text.length, dialect.line_end);
		vec_push(&row->cells,
		         slice_trim(undouble_quotes(slice_range(text, at + 1, close), arena)));
		at = find(text, close, row_end, dialect.delimiter) + 1;
	}
	*rest = slice_range(text, MIN(row_end + 1, text.length), text.length);
}

bool csv_row_is_blank(const struct csv_row *row)
{
	vec_for_each(cell, &row->cells) {
		if (cell->length)
			return false;
	}
	return true;
}

static bool starts_cell(struct csv_dialect dialect, struct slice text, size_t at)
{
	while (at && text.data[at - 1] == ' ')
		at--;
	return !at || text.data[at - 1] == dialect.delimiter ||
	       text.data[at - 1] == dialect.line_end;
}

/* Goes from quote to quote, so text without any costs two searches. */
size_t csv_whole_rows(struct csv_dialect dialect, struct slice text)
{
	size_t whole = 0;
	for (size_t at = 0; at < text.length; at++) {
		size_t quote = find(text, at, text.length, '"');
		const char *line_end = memrchr(text.data + at, dialect.line_end, quote - at);
		if (line_end)
			whole = line_end + 1 - text.data;
		bool opens = quote < text.length && starts_cell(dialect, text, quote);
		at = opens ? find_closing_quote(text, quote + 1) : quote;
	}
	return whole;
}
