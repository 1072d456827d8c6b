#include "advice/match.h"

#include "advice/bytes.h"

static size_t after_character(struct datum text, size_t at)
{
	do
		at++;
	while (at < text.length && (text.text[at] & 0xc0) == 0x80);
	return at;
}

/* Only the latest `any` is ever given more text, since it can take whatever an earlier one could.
 */
bool match_wildcards(struct datum text, struct datum pattern, char any, char one)
{
	size_t at = 0, next = 0;
	size_t retry_at = 0, after_any = 0;

	while (at < text.length) {
		bool has_next = next < pattern.length;
		if (has_next && pattern.text[next] == any) {
			after_any = ++next;
			retry_at = at;
		} else if (has_next && pattern.text[next] == one) {
			at = after_character(text, at);
			next++;
		} else if (has_next && pattern.text[next] == text.text[at]) {
			at++;
			next++;
		} else if (after_any) {
			at = retry_at = after_character(text, retry_at);
			next = after_any;
		} else {
			return false;
		}
	}
	while (next < pattern.length && pattern.text[next] == any)
		next++;
	return next == pattern.length;
}

bool match_at(struct datum text, size_t start, struct datum part)
{
	if (!part.length)
		return true;
	if (start > text.length || part.length > text.length - start)
		return false;
	return bytes_equal((const uint8_t *)text.text + start, (const uint8_t *)part.text,
	                   part.length);
}

bool match_anywhere(struct datum text, struct datum part)
{
	for (size_t start = 0; start + part.length <= text.length; start++) {
		if (match_at(text, start, part))
			return true;
	}
	return false;
}
