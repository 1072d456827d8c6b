#include "formats/json/repair.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

#define ESCAPE_BYTES 6 /* \uXXXX */
#define REPLACEMENT "\ufffd"

struct repair {
	struct buffer *out;
	struct slice rest;
	bool replaced;
};

/* Moves past `count` bytes, and writes `instead`, or if that is NULL the bytes themselves. */
static void pass(struct repair *repair, size_t count, const char *instead)
{
	buffer_append(repair->out,
	              instead ? slice_of(instead) : slice_range(repair->rest, 0, count));
	repair->rest = slice_range(repair->rest, count, repair->rest.length);
}

static void replace(struct repair *repair, size_t count)
{
	pass(repair, count, REPLACEMENT);
	repair->replaced = true;
}

/* The value of a \uXXXX at `at`, or -1. */
static long escaped_unit(struct slice text, size_t at)
{
	char digits[5] = { 0 };
	if (at + ESCAPE_BYTES > text.length || text.data[at] != '\\' || text.data[at + 1] != 'u')
		return -1;
	memcpy(digits, text.data + at + 2, 4);
	return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static void repair_escape(struct repair *repair)
{
	struct slice rest = repair->rest;
	long unit = escaped_unit(rest, 0);
	if (unit < 0) {
		bool is_known =
			rest.length > 1 && rest.data[1] && strchr("\"\\/bfnrt", rest.data[1]);
		pass(repair, is_known ? 2 : 1, is_known ? NULL : "\\\\");
	} else if ((unit & 0xf800) != 0xd800) {
		pass(repair, ESCAPE_BYTES, NULL);
	} else if (unit < 0xdc00 && (escaped_unit(rest, ESCAPE_BYTES) & 0xfc00) == 0xdc00) {
		pass(repair, 2 * ESCAPE_BYTES, NULL);
	} else {
		replace(repair, ESCAPE_BYTES);
	}
}

static void repair_string(struct repair *repair)
{
	pass(repair, 1, NULL);
	while (repair->rest.length && repair->rest.data[0] != '"') {
		uint32_t code_point = 0;
		size_t length = utf8_decode(repair->rest, &code_point);
		if (!length) {
			replace(repair, 1);
		} else if (code_point == '\\') {
			repair_escape(repair);
		} else if (code_point < ' ') {
			buffer_printf(repair->out, "\\u%04x", code_point);
			pass(repair, 1, "");
		} else {
			pass(repair, length, NULL);
		}
	}
	if (repair->rest.length)
		pass(repair, 1, NULL);
}

static bool is_word_part(char byte)
{
	return isalnum((unsigned char)byte) || byte == '-' || byte == '+' || byte == '.';
}

static bool needs_quotes(struct slice word)
{
	if (slice_is(word, "NaN") || slice_is(word, "Infinity") || slice_is(word, "-Infinity"))
		return true;

	size_t sign = word.data[0] == '-';
	size_t end = sign;
	while (end < word.length && isdigit((unsigned char)word.data[end]))
		end++;
	if (end < word.length) {
		double real = 0;
		return slice_to_double(word, &real) && isinf(real);
	}
	const char *largest = sign ? "9223372036854775808" : "18446744073709551615";
	size_t digits = end - sign;
	return digits > strlen(largest) ||
	       (digits == strlen(largest) && memcmp(word.data + sign, largest, digits) > 0);
}

static void repair_word(struct repair *repair)
{
	size_t length = 0;
	while (length < repair->rest.length && is_word_part(repair->rest.data[length]))
		length++;
	bool quoted = needs_quotes(slice_range(repair->rest, 0, length));
	if (quoted)
		buffer_append_char(repair->out, '"');
	pass(repair, length, NULL);
	if (quoted)
		buffer_append_char(repair->out, '"');
}

static bool is_trailing_comma(struct slice rest)
{
	if (rest.data[0] != ',')
		return false;
	struct slice next = slice_trim(slice_range(rest, 1, rest.length));
	return next.length && (next.data[0] == ']' || next.data[0] == '}');
}

bool json_repair(struct buffer *out, struct slice text)
{
	struct repair repair = { .out = out, .rest = slice_trim(text) };
	while (repair.rest.length) {
		if (repair.rest.data[0] == '"')
			repair_string(&repair);
		else if (is_word_part(repair.rest.data[0]))
			repair_word(&repair);
		else
			pass(&repair, 1, is_trailing_comma(repair.rest) ? "" : NULL);
	}
	return repair.replaced;
}
