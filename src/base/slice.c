#include "base/slice.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

bool slice_is_nocase(struct slice slice, const char *text)
{
	if (slice.length != strlen(text))
		return false;
	return !slice.length || strncasecmp(slice.data, text, slice.length) == 0;
}

bool slice_starts_with(struct slice slice, const char *prefix)
{
	size_t length = strlen(prefix);
	return slice.length >= length && slice_is(slice_range(slice, 0, length), prefix);
}

bool slice_ends_with(struct slice slice, const char *suffix)
{
	size_t length = strlen(suffix);
	return slice.length >= length &&
	       slice_is(slice_range(slice, slice.length - length, slice.length), suffix);
}

static bool is_blank(char byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct slice slice_trim(struct slice slice)
{
	while (slice.length && is_blank(slice.data[0]))
		slice = slice_range(slice, 1, slice.length);
	while (slice.length && is_blank(slice.data[slice.length - 1]))
		slice.length--;
	return slice;
}

struct slice slice_cut(struct slice *rest, char separator)
{
	struct slice head = *rest;
	if (!head.length)
		return head;
	const char *found = memchr(head.data, separator, head.length);
	if (found)
		head.length = found - head.data;
	*rest = slice_range(*rest, head.length + (found != NULL), rest->length);
	return head;
}

bool slice_to_int(struct slice slice, int64_t *out)
{
	bool negative = slice.length && slice.data[0] == '-';
	size_t start = negative || (slice.length && slice.data[0] == '+');
	if (start == slice.length)
		return false;

	int64_t value = 0;
	for (size_t i = start; i < slice.length; i++) {
		int digit = slice.data[i] - '0';
		if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, negative ? -digit : digit, &value))
			return false;
	}
	*out = value;
	return true;
}

bool slice_to_double(struct slice slice, double *out)
{
	char text[64];
	if (!slice.length || slice.length >= sizeof(text))
		return false;

	/* strtod would also take hex, "inf" and "nan", which are names far more often than numbers.
	 */
	for (size_t i = 0; i < slice.length; i++) {
		char byte = slice.data[i];
		if (!isdigit((unsigned char)byte) && (!byte || !strchr("+-.eE", byte)))
			return false;
		text[i] = byte;
	}
	text[slice.length] = '\0';

	char *end = NULL;
	double value = strtod(text, &end);
	if (*end)
		return false;
	*out = value;
	return true;
}

uint64_t slice_hash(struct slice slice)
{
	return XXH3_64bits(slice.data, slice.length);
}
