#include "trace/events/templates.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"

#define VALUE_MIN_DIGITS 5
#define HEX_MIN_DIGITS 16
#define TOKEN_MIN_BYTES 32
#define GIST_BYTES 48
#define MAX_BYTES 100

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
	size_t hex_digits = 0;
	while (hex_digits < word.length && isxdigit((unsigned char)word.data[hex_digits]))
		hex_digits++;
	size_t digits = count_digits(word);
	return digits >= VALUE_MIN_DIGITS || hex_digits >= HEX_MIN_DIGITS ||
	       (digits && word.length >= TOKEN_MIN_BYTES);
}

/* Takes off a label such as "id=" or "TraceID: " that ends the text. */
static bool drop_label(struct buffer *out, size_t start)
{
	struct slice text = slice_trim(slice_range(buffer_slice(out), start, out->length));
	if (!slice_ends_with(text, ":") && !slice_ends_with(text, "="))
		return false;
	text.length--;
	while (text.length && is_letter_or_digit(text.data[text.length - 1]))
		text.length--;
	out->length = slice_trim(text).length + (text.data - out->data);
	return true;
}

/* Returns false where the rest of the message is to be left out: there, a dump of data begins. */
static bool append_piece(struct buffer *out, size_t start, struct slice piece)
{
	size_t length = out->length - start;
	if (is_value(piece)) {
		if (length && !drop_label(out, start))
			buffer_append(out, slice_of(TEMPLATE_BLANK));
		return true;
	}
	bool is_label_end = slice_is(piece, ":") || slice_is(piece, "=");
	if (length && (length + piece.length > MAX_BYTES || (length >= GIST_BYTES && is_label_end)))
		return false;
	if (length || !slice_is(piece, " "))
		buffer_append(out, utf8_truncate(piece, MAX_BYTES));
	return true;
}

void template_append(struct buffer *out, struct slice message)
{
	if (message.length < HEX_MIN_DIGITS && count_digits(message) < VALUE_MIN_DIGITS) {
		buffer_append(out, message);
		return;
	}
	size_t start = out->length;
	while (message.length) {
		if (!append_piece(out, start, take_piece(&message))) {
			buffer_append(out, slice_of("..."));
			return;
		}
	}
	if (out->length == start)
		buffer_append(out, slice_of(TEMPLATE_BLANK));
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
