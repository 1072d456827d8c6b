/* Users' text: made valid on the way in, and harmless on the way out. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

/* The length of the valid UTF-8 character that starts `text`, with its code point; else 0. */
size_t utf8_decode(struct slice text, uint32_t *code_point);
bool utf8_is_valid(struct slice text);
size_t utf8_count(struct slice text); /* of characters */
/* Appends `text` with U+FFFD in place of each invalid byte. */
void utf8_repair(struct buffer *out, struct slice text);
/* The longest prefix of at most `max_bytes` that ends between characters. */
struct slice utf8_truncate(struct slice text, size_t max_bytes);

/* Whether a terminal would act on this character instead of showing it. */
bool text_is_control(uint32_t code_point);
/* Appends `text` with control characters, direction overrides and invalid bytes spelled out
 * (\x1b, \u202e), so that it cannot steer a terminal or forge a line. */
void text_escape(struct buffer *out, struct slice text);
/* fprintf, with the whole result escaped in that way. Write line ends separately. */
__attribute__((format(printf, 2, 3))) void text_print(FILE *out, const char *format, ...);
/* The same, followed by a line end. */
__attribute__((format(printf, 2, 3))) void text_print_line(FILE *out, const char *format, ...);

/* Equal, or matched as a shell pattern: names often hold brackets and stars of their own. */
bool name_matches(const char *pattern, const char *name);

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Follows a noun: "1 event was", "2 events were". */
static inline const char *plural_was(size_t count)
{
	return count == 1 ? " was" : "s were";
}
