#include "base/base64.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

void base64_append(struct buffer *out, struct slice bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t at = 0; at < bytes.length; at += 3) {
		uint8_t three[3] = { 0 };
		size_t count = MIN(sizeof(three), bytes.length - at);
		memcpy(three, bytes.data + at, count);
		uint32_t bits = three[0] << 16 | three[1] << 8 | three[2];
		for (size_t i = 0; i < 4; i++)
			buffer_append_char(out,
			                   i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
	}
}

static int base64_digit(char byte)
{
	if (byte >= 'A' && byte <= 'Z')
		return byte - 'A';
	if (byte >= 'a' && byte <= 'z')
		return byte - 'a' + 26;
	if (byte >= '0' && byte <= '9')
		return byte - '0' + 52;
	if (byte == '+' || byte == '-')
		return 62;
	return byte == '/' || byte == '_' ? 63 : -1;
}

ptrdiff_t base64_decode(struct slice text, char *out)
{
	while (text.length && text.data[text.length - 1] == '=')
		text.length--;
	ptrdiff_t length = 0;
	uint32_t bits = 0;
	int bit_count = 0;
	for (size_t i = 0; i < text.length; i++) {
		int digit = base64_digit(text.data[i]);
		if (digit < 0)
			return -1;
		bits = bits << 6 | digit;
		bit_count += 6;
		if (bit_count >= 8) {
			bit_count -= 8;
			out[length++] = (char)(bits >> bit_count);
		}
	}
	return length;
}
