#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"

static size_t plain_prefix_length(struct slice text)
{
	size_t length = 0;
	for (; length < text.length; length++) {
		unsigned char byte = text.data[length];
		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			break;
	}
	return length;
}

/* Writes the first character of `text` and returns its length. */
static size_t put_special(FILE *out, struct slice text)
{
	uint32_t code_point = 0;
	size_t length = utf8_decode(text, &code_point);
	if (!length) {
		fputs_unlocked("\ufffd", out);
		return 1;
	}
	if (code_point == '"' || code_point == '\\')
		fprintf(out, "\\%c", (char)code_point);
	else if (text_is_control(code_point))
		fprintf(out, "\\u%04x", code_point);
	else
		fwrite_unlocked(text.data, 1, length, out);
	return length;
}

static void put_quoted(FILE *out, struct slice text)
{
	putc_unlocked('"', out);
	while (text.length) {
		size_t length = plain_prefix_length(text);
		if (length)
			fwrite_unlocked(text.data, 1, length, out);
		else
			length = put_special(out, text);
		text = slice_range(text, length, text.length);
	}
	putc_unlocked('"', out);
}

static FILE *begin_value(struct json_writer *json, const char *key)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	if (key) {
		put_quoted(json->out, slice_of(key));
		putc_unlocked(':', json->out);
	}
	json->needs_comma = true;
	return json->out;
}

void json_write_object(struct json_writer *json, const char *key)
{
	putc_unlocked('{', begin_value(json, key));
	json->needs_comma = false;
}

void json_write_object_end(struct json_writer *json)
{
	putc_unlocked('}', json->out);
	json->needs_comma = true;
}

void json_write_array(struct json_writer *json, const char *key)
{
	putc_unlocked('[', begin_value(json, key));
	json->needs_comma = false;
}

void json_write_array_end(struct json_writer *json)
{
	putc_unlocked(']', json->out);
	json->needs_comma = true;
}

void json_write_string(struct json_writer *json, const char *key, const char *text)
{
	if (text)
		json_write_slice(json, key, slice_of(text));
	else
		json_write_null(json, key);
}

void json_write_slice(struct json_writer *json, const char *key, struct slice text)
{
	put_quoted(begin_value(json, key), text);
}

void json_write_int(struct json_writer *json, const char *key, int64_t value)
{
	fprintf(begin_value(json, key), "%" PRId64, value);
}

void json_write_double(struct json_writer *json, const char *key, double value)
{
	if (!isfinite(value)) {
		json_write_null(json, key);
		return;
	}
	fputs_unlocked(real_text(value).text, begin_value(json, key));
}

void json_write_micros(struct json_writer *json, const char *key, int64_t ns)
{
	uint64_t magnitude = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	FILE *out = begin_value(json, key);
	fprintf(out, "%s%" PRIu64, ns < 0 ? "-" : "", magnitude / 1000);
	if (magnitude % 1000)
		fprintf(out, ".%03" PRIu64, magnitude % 1000);
}

void json_write_bool(struct json_writer *json, const char *key, bool value)
{
	fputs_unlocked(value ? "true" : "false", begin_value(json, key));
}

void json_write_null(struct json_writer *json, const char *key)
{
	fputs_unlocked("null", begin_value(json, key));
}

void json_write_line_end(struct json_writer *json)
{
	putc_unlocked('\n', json->out);
	json->needs_comma = false;
}
