#include "runtime/weave/members.h"

#include <string.h>

#define KEY_LENGTH (sizeof(MEMBER_KEY) - 1)

static bool is_space(char c)
{
	return c == ' ' || c == '\t';
}

static struct member trimmed(const char *start, const char *end)
{
	while (start < end && is_space(*start))
		start++;
	while (start < end && is_space(end[-1]))
		end--;
	return (struct member){ start, end - start };
}

/* Moves `rest` on, to NULL after the last. */
static struct member next_member(const char **rest)
{
	const char *start = *rest;
	const char *end = strchrnul(start, ',');
	*rest = *end ? end + 1 : NULL;
	return trimmed(start, end);
}

static struct member value_if_own(struct member member)
{
	const char *end = member.text + member.length;
	const char *equals = memchr(member.text, '=', member.length) ?: end;
	struct member key = trimmed(member.text, equals);
	if (key.length != KEY_LENGTH || memcmp(key.text, MEMBER_KEY, KEY_LENGTH) != 0)
		return (struct member){ 0 };
	const char *value = equals < end ? equals + 1 : end;
	return trimmed(value, memchr(value, ';', end - value) ?: end);
}

struct member members_find_own(const char *header)
{
	struct member found = { 0 };
	while (header) {
		struct member value = value_if_own(next_member(&header));
		found = value.text ? value : found;
	}
	return found;
}

struct header_writer members_start(char *out, size_t size)
{
	if (size)
		out[0] = '\0';
	return (struct header_writer){ out, size, 0, 0 };
}

static bool has_room(const struct header_writer *writer, size_t length)
{
	return writer->length + (writer->length > 0) + length < writer->size;
}

static void add(struct header_writer *writer, const char *prefix, struct member rest)
{
	size_t length = strlen(prefix) + rest.length;
	writer->needed += (writer->needed > 0) + length;
	if (!has_room(writer, length))
		return;
	char *end = writer->out + writer->length;
	if (writer->length)
		*end++ = ',';
	end = mempcpy(stpcpy(end, prefix), rest.text, rest.length);
	*end = '\0';
	writer->length = end - writer->out;
}

static bool has_control(struct member member)
{
	for (size_t i = 0; i < member.length; i++) {
		unsigned char c = member.text[i];
		if ((c < ' ' && c != '\t') || c == 0x7f)
			return true;
	}
	return false;
}

void members_copy(struct header_writer *writer, const char *header, bool with_own)
{
	while (header) {
		struct member member = next_member(&header);
		if (member.length && !has_control(member) &&
		    (with_own || !value_if_own(member).text))
			add(writer, "", member);
	}
}

bool members_has_room_for_own(const struct header_writer *writer, size_t length)
{
	return has_room(writer, KEY_LENGTH + 1 + length);
}

void members_add_own(struct header_writer *writer, struct member value)
{
	add(writer, MEMBER_KEY "=", value);
}
