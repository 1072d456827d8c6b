#include "trace/events/templates.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"

#define VALUE_MIN_DIGITS 5
#define TOKEN_MIN_BYTES 24
#define TOKEN_MIN_DIGITS 3

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static bool is_letter_or_digit(char byte)
{
	return isalnum((unsigned char)byte) || (byte & 0x80);
}

static size_t count_digits(struct slice text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += is_digit(text.data[i]);
	return count;
}

/* Some marks lie within a word: 10:00:00.250, a UUID's dashes. */
static bool is_joint(struct slice text, size_t at)
{
	char mark = text.data[at];
	if (at + 1 == text.length || !is_letter_or_digit(text.data[at + 1]))
		return false;
	return mark == '-' || ((mark == '.' || mark == ':') && is_digit(text.data[at - 1]) &&
	                       is_digit(text.data[at + 1]));
}

/* Takes a word, or a single byte that is not part of one. */
static struct slice take_piece(struct slice *rest)
{
	size_t end = 1;
	while (is_letter_or_digit(rest->data[0]) && end < rest->length &&
	       (is_letter_or_digit(rest->data[end]) || is_joint(*rest, end)))
		end++;
	struct slice piece = slice_range(*rest, 0, end);
	*rest = slice_range(*rest, end, rest->length);
	return piece;
}

static bool is_value(struct slice word)
{
	return count_digits(word) >=
	       (word.length >= TOKEN_MIN_BYTES ? TOKEN_MIN_DIGITS : VALUE_MIN_DIGITS);
}

void template_append(struct buffer *out, struct slice message)
{
	if (message.length <= TEMPLATE_MAX_BYTES && count_digits(message) < TOKEN_MIN_DIGITS) {
		buffer_append(out, message);
		return;
	}
	size_t limit = out->length + TEMPLATE_MAX_BYTES;
	while (message.length) {
		struct slice piece = take_piece(&message);
		if (is_value(piece))
			piece = slice_of(TEMPLATE_BLANK);
		if (out->length + piece.length > limit) {
			buffer_append(out, utf8_truncate(piece, limit - out->length));
			buffer_append(out, slice_of("..."));
			return;
		}
		buffer_append(out, piece);
	}
}

bool template_without_numbers(struct buffer *out, struct slice name)
{
	if (!count_digits(name))
		return false;
	while (name.length) {
		struct slice piece = take_piece(&name);
		buffer_append(out, count_digits(piece) ? slice_of(TEMPLATE_BLANK) : piece);
	}
	return true;
}

bool template_without_word(struct buffer *out, struct slice name, size_t position)
{
	if (!memchr(name.data, ' ', name.length))
		return false;
	size_t count = 0;
	while (name.length) {
		struct slice piece = take_piece(&name);
		bool is_word = is_letter_or_digit(piece.data[0]) || piece.data[0] == '{';
		bool is_chosen = is_word && count++ == position && piece.data[0] != '{';
		buffer_append(out, is_chosen ? slice_of(TEMPLATE_BLANK) : piece);
	}
	return count > position;
}
