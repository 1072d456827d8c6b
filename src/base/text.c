#include "base/text.h"

#include <fnmatch.h>
#include <stdarg.h>

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t utf8_decode(struct slice text, uint32_t *code_point)
{
	static const uint32_t smallest_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
	if (!text.length)
		return 0;
	unsigned char lead = text.data[0];
	if (lead < 0x80) {
		*code_point = lead;
		return 1;
	}

	size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	if (lead < 0xc0 || lead > 0xf4 || length > text.length)
		return 0;
	uint32_t value = lead & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if (!is_continuation(text.data[i]))
			return 0;
		value = value << 6 | (text.data[i] & 0x3f);
	}
	bool is_surrogate = value >= 0xd800 && value <= 0xdfff;
	if (value < smallest_of_length[length] || value > 0x10ffff || is_surrogate)
		return 0;
	*code_point = value;
	return length;
}

static size_t ascii_prefix_length(struct slice text)
{
	size_t length = 0;
	for (uint64_t word = 0; length + sizeof(word) <= text.length; length += sizeof(word)) {
		memcpy(&word, text.data + length, sizeof(word));
		if (word & 0x8080808080808080)
			break;
	}
	while (length < text.length && !(text.data[length] & 0x80))
		length++;
	return length;
}

static size_t valid_prefix_length(struct slice text)
{
	size_t length = ascii_prefix_length(text);
	while (length < text.length) {
		uint32_t code_point = 0;
		size_t step = utf8_decode(slice_range(text, length, text.length), &code_point);
		if (!step)
			break;
		length += step;
	}
	return length;
}

bool utf8_is_valid(struct slice text)
{
	return valid_prefix_length(text) == text.length;
}

size_t utf8_count(struct slice text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += !is_continuation(text.data[i]);
	return count;
}

void utf8_repair(struct buffer *out, struct slice text)
{
	while (text.length) {
		size_t valid = valid_prefix_length(text);
		buffer_append(out, slice_range(text, 0, valid));
		if (valid == text.length)
			break;
		buffer_append(out, slice_of("\ufffd"));
		text = slice_range(text, valid + 1, text.length);
	}
}

struct slice utf8_truncate(struct slice text, size_t max_bytes)
{
	if (text.length <= max_bytes)
		return text;
	while (max_bytes && is_continuation(text.data[max_bytes]))
		max_bytes--;
	return slice_range(text, 0, max_bytes);
}

bool text_is_control(uint32_t code_point)
{
	bool is_c0_or_c1 = code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
	bool breaks_or_reorders = (code_point >= 0x2028 && code_point <= 0x202e) ||
	                          (code_point >= 0x2066 && code_point <= 0x2069);
	return is_c0_or_c1 || breaks_or_reorders;
}

void text_escape(struct buffer *out, struct slice text)
{
	while (text.length) {
		uint32_t code_point = 0;
		size_t length = utf8_decode(text, &code_point);
		if (length && !text_is_control(code_point))
			buffer_append(out, slice_range(text, 0, length));
		else if (length > 1)
			buffer_printf(out, "\\u%04x", code_point);
		else
			buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
		text = slice_range(text, length ? length : 1, text.length);
	}
}

__attribute__((format(printf, 2, 0))) static void print_escaped(FILE *out, const char *format,
                                                                va_list arguments)
{
	struct buffer raw = { 0 };
	struct buffer escaped = { 0 };
	buffer_vprintf(&raw, format, arguments);
	text_escape(&escaped, buffer_slice(&raw));
	fputs(buffer_slice(&escaped).data, out);
	buffer_free(&raw);
	buffer_free(&escaped);
}

void text_print(FILE *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_escaped(out, format, arguments);
	va_end(arguments);
}

void text_print_line(FILE *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_escaped(out, format, arguments);
	va_end(arguments);
	fputc('\n', out);
}

bool name_matches(const char *pattern, const char *name)
{
	return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}
