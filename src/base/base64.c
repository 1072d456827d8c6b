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
