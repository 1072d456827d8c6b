#include "trace/screen_text.h"

#include <ctype.h>

#include "trace/events/templates.h"
#include "trace/privacy.h"

#define LABEL_MAX_BYTES 255

static bool is_one_of(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || (byte & 0x80);
}

static bool is_label_byte(char byte)
{
	return is_word_byte(byte) || is_one_of(byte, "_.-");
}

/* These return the offset after what they pass. */

static size_t pass_any(struct slice text, size_t at, const char *set)
{
	while (at < text.length && is_one_of(text.data[at], set))
		at++;
	return at;
}

static size_t pass_until(struct slice text, size_t at, const char *set)
{
	while (at < text.length && !is_one_of(text.data[at], set))
		at++;
	return at;
}

/* A text in quotes, or a list or an object with all that is nested in it. */
static size_t pass_enclosed(struct slice text, size_t at)
{
	char quote = 0;
	size_t depth = 0;
	do {
		char byte = text.data[at++];
		if (quote && byte == '\\')
			at++;
		else if (quote)
			quote = byte == quote ? '\0' : quote;
		else if (is_one_of(byte, "\"'"))
			quote = byte;
		else
			depth += is_one_of(byte, "[{") - is_one_of(byte, "]}");
	} while (at < text.length && (quote || depth));
	return at < text.length ? at : text.length;
}

/* What may follow a word. */
struct labelled {
	size_t start; /* of the value; 0 if the word is no label */
	bool is_after_colon;
};

static struct labelled find_value(struct slice text, size_t label_end)
{
	size_t at = pass_any(text, pass_any(text, label_end, "\\\"'"), " ");
	if (at == text.length || !is_one_of(text.data[at], "=:"))
		return (struct labelled){ 0 };
	size_t start = pass_any(text, at + 1, " ");
	bool is_scope = start < text.length && text.data[start] == ':'; /* std::map */
	return (struct labelled){ start < text.length && !is_scope ? start : 0,
		                  text.data[at] == ':' };
}

static bool is_redacted(struct slice label)
{
	char name[LABEL_MAX_BYTES + 1];
	snprintf(name, sizeof(name), "%.*s", SLICE_ARGS(label));
	return privacy_redacts(name + strspn(name, "-"));
}

/* After a colon it may be several words, as in "Authorization: Bearer abc". */
static size_t pass_value(struct slice text, struct labelled value, bool is_named)
{
	if (is_one_of(text.data[value.start], "\"'[{"))
		return pass_enclosed(text, value.start);
	return pass_until(text, value.start,
	                  value.is_after_colon && is_named ? ",;}\r\n" : " ,;&}\t\r\n");
}

/* With `takes_any`, a label needs no glob, and goes with its value, as an event's name has little
 * room. But "db: done" starts with a speaker, not a label. */
static bool cut_labelled(struct buffer *out, struct slice text, bool takes_any)
{
	size_t copied = 0;
	for (size_t start = 0, end = 0; start < text.length; start = MAX(end, start + 1)) {
		for (end = start; end < text.length && is_label_byte(text.data[end]);)
			end++;
		struct labelled value =
			end > start ? find_value(text, end) : (struct labelled){ 0 };
		bool is_named = value.start && is_redacted(slice_range(text, start, end));
		bool is_speaker = !start && value.is_after_colon;
		if (!is_named && !(value.start && takes_any && !is_speaker))
			continue;
		buffer_append(out, slice_range(text, copied, takes_any ? start : value.start));
		buffer_append(out, slice_of(takes_any ? TEMPLATE_BLANK : PRIVACY_PLACEHOLDER));
		copied = end = pass_value(text, value, is_named);
	}
	if (copied)
		buffer_append(out, slice_range(text, copied, text.length));
	return copied;
}

bool screen_labelled_values(struct buffer *out, struct slice text)
{
	return privacy_glob_at(0) && cut_labelled(out, text, false);
}

/* Numbers, addresses and paths. */
static bool looks_like_value(struct slice word)
{
	return pass_until(word, 0, "0123456789@/\\") < word.length;
}

static void cut_unlabelled(struct buffer *out, struct slice text)
{
	for (size_t start = 0, end = 0; start < text.length; start = end) {
		bool is_enclosed = is_one_of(text.data[start], "\"'{");
		end = is_enclosed ? pass_enclosed(text, start) : pass_until(text, start, " \t");
		struct slice word = slice_range(text, start, end);
		buffer_append(out, is_enclosed || looks_like_value(word) ? slice_of(TEMPLATE_BLANK)
		                                                         : word);
		size_t gap_end = pass_any(text, end, " \t");
		buffer_append(out, slice_range(text, end, gap_end));
		end = gap_end;
	}
}

void screen_message(struct buffer *out, struct slice message)
{
	struct buffer edited = { 0 };
	if (cut_labelled(&edited, message, privacy_hides_all()))
		message = buffer_slice(&edited);
	bool is_name = pass_until(message, 0, " \t\"@/") == message.length; /* such as step2 */
	if (privacy_hides_all() && !is_name)
		cut_unlabelled(out, message);
	else
		buffer_append(out, message);
	buffer_free(&edited);
}

static bool is_within_word(struct slice text, size_t at)
{
	return at && at < text.length && is_word_byte(text.data[at - 1]) &&
	       is_word_byte(text.data[at]);
}

void screen_occurrences(struct buffer *out, struct slice text, struct slice value)
{
	size_t copied = 0;
	for (size_t at = 0; at + value.length <= text.length; at++) {
		size_t end = at + value.length;
		if (at < copied || !slice_equals(slice_range(text, at, end), value) ||
		    is_within_word(text, at) || is_within_word(text, end))
			continue;
		buffer_append(out, slice_range(text, copied, at));
		buffer_append(out, slice_of(PRIVACY_PLACEHOLDER));
		copied = end;
	}
	buffer_append(out, slice_range(text, copied, text.length));
}
