#include "wire/traceparent.h"

#include <string.h>

#define VERSION_INVALID 0xff

/* Stops at the first byte that is no lower-case digit, so it never passes the NUL. */
static bool read_hex(const char **text, int digits, uint64_t *out)
{
	*out = 0;
	for (; digits; digits--, (*text)++) {
		char digit = **text;
		if (digit >= '0' && digit <= '9')
			*out = *out << 4 | (digit - '0');
		else if (digit >= 'a' && digit <= 'f')
			*out = *out << 4 | (digit - 'a' + 10);
		else
			return false;
	}
	return true;
}

static bool read_field(const char **text, int digits, uint64_t *out)
{
	return *(*text)++ == '-' && read_hex(text, digits, out);
}

static const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

bool traceparent_parse(const char *text, struct traceparent *out)
{
	uint64_t version, flags;
	struct traceparent value;
	text = skip_blanks(text);
	if (!read_hex(&text, 2, &version) || !read_field(&text, 16, &value.trace.high) ||
	    !read_hex(&text, 16, &value.trace.low) || !read_field(&text, 16, &value.parent) ||
	    !read_field(&text, 2, &flags))
		return false;
	if (version == VERSION_INVALID || !(value.trace.high | value.trace.low) || !value.parent)
		return false;

	/* A comma means that two headers were joined. */
	bool has_newer_fields = version > 0 && *text == '-' && !strchr(text, ',');
	if (!has_newer_fields && *skip_blanks(text))
		return false;

	value.flags = flags & (TRACE_FLAG_SAMPLED | TRACE_FLAG_RANDOM);
	*out = value;
	return true;
}

static void write_hex(char *text, int digits, uint64_t value)
{
	for (; digits; digits--, value >>= 4)
		text[digits - 1] = "0123456789abcdef"[value & 15];
}

void traceparent_format(struct traceparent value, char text[static TRACEPARENT_LENGTH + 1])
{
	write_hex(text, 2, 0);
	write_hex(text + 3, 16, value.trace.high);
	write_hex(text + 19, 16, value.trace.low);
	write_hex(text + 36, 16, value.parent);
	write_hex(text + 53, 2, value.flags);
	text[2] = text[35] = text[52] = '-';
	text[TRACEPARENT_LENGTH] = '\0';
}
