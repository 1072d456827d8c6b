#include "formats/json/cursor.h"

#include <assert.h>

#include "base/memory.h"
#include "formats/bounds.h"
#include "formats/json/scan.h"

static_assert(STREAM_PADDING >= JSON_SCAN_BLOCK, "the scan loads whole blocks");

static bool is_blank(int byte)
{
	return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool is_plain_in_string(int byte)
{
	return byte != '"' && byte != '\\' && byte != '\n';
}

static int byte_at(struct json_cursor *cursor, size_t at)
{
	if (at > RECORD_MAX_BYTES) {
		stream_refuse_record(cursor->stream);
		return JSON_END;
	}
	struct slice window = stream_peek(cursor->stream, at + 1);
	return at < window.length ? (unsigned char)window.data[at] : JSON_END;
}

/* Moves *at over the bytes that `is_dull` accepts, as far as they have been read already. */
static inline void hurry(struct json_cursor *cursor, size_t *at, bool (*is_dull)(int))
{
	struct slice window = stream_peek(cursor->stream, 0);
	size_t end = *at;
	while (end < window.length && is_dull(window.data[end]))
		end++;
	*at = end;
}

static struct slice opening_at(struct json_cursor *cursor, size_t at)
{
	struct slice window = stream_peek(cursor->stream, at + JSON_OPENING_BYTES);
	return slice_range(window, at, MIN(at + JSON_OPENING_BYTES, window.length));
}

void json_cursor_begin_document(struct json_cursor *cursor)
{
	struct slice opening = opening_at(cursor, 0);
	memset(cursor->opening, 0, sizeof(cursor->opening));
	/* A Jaeger trace opens just as the spans within it do. */
	if (!slice_starts_with(opening, "{\"traceID\""))
		memcpy(cursor->opening, opening.data, opening.length);
}

/* Only compact documents count: an indented one has lines that open with a lone bracket. */
static bool opens_compactly(struct slice text)
{
	return slice_starts_with(text, "{\"") || slice_starts_with(text, "[{\"") ||
	       slice_starts_with(text, "[[{\"");
}

static bool repeats_opening(struct json_cursor *cursor, size_t at)
{
	struct slice opening = opening_at(cursor, at);
	return opens_compactly(opening) &&
	       slice_equals(opening, (struct slice){ cursor->opening, JSON_OPENING_BYTES });
}

/* For a bracket in a line's first column, within a value that is still open. */
static bool starts_afresh(struct json_cursor *cursor, size_t at, bool in_string)
{
	if (!opens_compactly(opening_at(cursor, at)))
		return false;
	struct slice before = slice_trim(json_cursor_text(cursor, 0, at));
	bool value_may_follow = slice_ends_with(before, ",") || slice_ends_with(before, "[") ||
	                        slice_ends_with(before, ":");
	return in_string || !value_may_follow || repeats_opening(cursor, at);
}

int json_cursor_token(struct json_cursor *cursor, size_t *at)
{
	size_t start = *at;
	int byte = byte_at(cursor, *at);
	for (; is_blank(byte); byte = byte_at(cursor, *at))
		hurry(cursor, at, is_blank);
	bool starts_line = *at > start && byte != JSON_END && byte_at(cursor, *at - 1) == '\n';
	if (starts_line && repeats_opening(cursor, *at))
		return JSON_NEW_DOCUMENT;
	return byte;
}

static int pass_container(struct json_cursor *cursor, size_t *at)
{
	struct json_scan scan = { .offset = *at };
	for (size_t wanted = *at + 1;;) {
		struct slice window = stream_peek(cursor->stream, wanted);
		enum json_scan_stop stop = json_scan(&scan, window);
		*at = scan.offset;
		if (scan.offset > RECORD_MAX_BYTES) {
			stream_refuse_record(cursor->stream);
			return JSON_END;
		}
		if (stop == JSON_SCAN_CLOSED)
			return 0;
		if (stop == JSON_SCAN_NEW_LINE && starts_afresh(cursor, *at, scan.in_string))
			return JSON_NEW_DOCUMENT;
		if (stop == JSON_SCAN_STARVED && window.length < wanted)
			return JSON_END;
		if (stop == JSON_SCAN_STARVED)
			wanted = window.length + 1;
	}
}

static int pass_string(struct json_cursor *cursor, size_t *at)
{
	bool escaped = false;
	for (++*at;;) {
		if (!escaped)
			hurry(cursor, at, is_plain_in_string);
		int byte = byte_at(cursor, *at);
		if (byte == JSON_END)
			return JSON_END;
		++*at;
		if (byte == '"' && !escaped)
			return 0;
		if (byte == '\n' && opens_compactly(opening_at(cursor, *at)))
			return JSON_NEW_DOCUMENT;
		escaped = byte == '\\' && !escaped;
	}
}

/* A number or a word, or at least one byte of whatever stands in its place. */
static int pass_word(struct json_cursor *cursor, size_t *at)
{
	for (;;) {
		int byte = byte_at(cursor, ++*at);
		if (byte == JSON_END)
			return JSON_END;
		if (is_blank(byte) || (byte && strchr(",]}{[", byte)))
			return 0;
	}
}

int json_cursor_pass_value(struct json_cursor *cursor, size_t *at)
{
	int first = byte_at(cursor, *at);
	if (first == JSON_END)
		return JSON_END;
	if (first == '{' || first == '[')
		return pass_container(cursor, at);
	return first == '"' ? pass_string(cursor, at) : pass_word(cursor, at);
}

struct slice json_cursor_text(struct json_cursor *cursor, size_t start, size_t end)
{
	return slice_range(stream_peek(cursor->stream, end), start, end);
}
