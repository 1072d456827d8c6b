#include "query/error.h"

#include "base/memory.h"
#include "base/text.h"

#define CONTEXT_BYTES 70 /* of a long line, on either side of the place's start */

int query_fail(struct query_error *err, struct extent place, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(err->cause.message, sizeof(err->cause.message), format, arguments);
	va_end(arguments);
	err->place = place;
	return -EINVAL;
}

/* Appends the text as it is to be shown, and returns how many characters that takes. */
static size_t show(struct buffer *out, struct slice text)
{
	size_t start = out->length;
	while (text.length) {
		size_t length = text.length;
		struct slice piece = slice_cut(&text, '\t');
		text_escape(out, piece);
		if (piece.length < length)
			buffer_append_char(out, ' ');
	}
	return utf8_count(slice_range(buffer_slice(out), start, out->length));
}

static void write_excerpt(FILE *out, struct slice line, struct extent place)
{
	size_t from = utf8_truncate(line, place.start - MIN(place.start, CONTEXT_BYTES)).length;
	size_t to = MAX(utf8_truncate(line, place.start + CONTEXT_BYTES).length, place.start);
	size_t end = MIN(place.end, to);

	struct buffer shown = { 0 };
	size_t indent = show(&shown, slice_of(from ? "    ..." : "    "));
	indent += show(&shown, slice_range(line, from, place.start));
	size_t width = show(&shown, slice_range(line, place.start, end));
	show(&shown, slice_range(line, end, to));
	fprintf(out, "%s%s\n%*s", shown.data, to < line.length ? "..." : "", (int)indent, "");
	for (size_t i = 0; i < MAX(width, 1); i++)
		fputc('^', out);
	fputc('\n', out);
	buffer_free(&shown);
}

void query_error_write(FILE *out, const struct query_error *err, const char *origin,
                       const char *text)
{
	size_t number = 1;
	size_t start = 0;
	for (size_t i = 0; i < err->place.start; i++) {
		if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) {
			number++;
			start = i + 1;
		}
	}
	struct extent place = { err->place.start - start, err->place.end - start };
	struct slice line = { text + start,
		              place.start + strcspn(text + err->place.start, "\r\n") };
	size_t column = utf8_count(slice_range(line, 0, place.start)) + 1;
	text_print_line(out, "%s:%zu:%zu: %s", origin, number, column, err->cause.message);
	write_excerpt(out, line, place);
}
