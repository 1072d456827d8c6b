/* A read-only view of parsed JSON, straight onto simdjson's tape, so that walking it costs no
 * calls.
 *
 * The tape has a 64-bit word per token, with its type in the top byte. The rest of a string's word
 * is the offset of its 32-bit length and its bytes; the low half of an opening bracket's word is
 * the index after the closing one; a number's value is in the next word.
 *
 * Every function takes a value of any type: what is missing or of another type is null or empty. */
#pragma once

#include "base/slice.h"

enum json_type {
	JSON_NULL = 'n',
	JSON_TRUE = 't',
	JSON_FALSE = 'f',
	JSON_INT = 'l',
	JSON_UINT = 'u', /* beyond INT64_MAX */
	JSON_DOUBLE = 'd',
	JSON_STRING = '"',
	JSON_ARRAY = '[',
	JSON_OBJECT = '{',
};

struct json_tape {
	const uint64_t *words;
	const char *strings;
};

/* A zeroed value is null. */
struct json {
	const struct json_tape *tape;
	const uint64_t *word;
};

struct json_member {
	struct slice key;
	struct json value;
};

#define JSON_TYPE_SHIFT 56

static inline enum json_type json_type(struct json value)
{
	return value.word ? (enum json_type)(*value.word >> JSON_TYPE_SHIFT) : JSON_NULL;
}

static inline bool json_is_null(struct json value)
{
	return json_type(value) == JSON_NULL;
}

/* Valid UTF-8. */
static inline struct slice json_text(struct json value)
{
	struct slice text = { "", 0 };
	if (value.word && json_type(value) == JSON_STRING) {
		const char *start = value.tape->strings + (*value.word << 8 >> 8);
		uint32_t length = 0;
		memcpy(&length, start, sizeof(length));
		text.data = start + sizeof(length);
		text.length = length;
	}
	return text;
}

/* Of a JSON_INT; a JSON_UINT wraps around. */
static inline int64_t json_int(struct json value)
{
	return (int64_t)value.word[1];
}

/* Of a JSON_DOUBLE. */
static inline double json_double(struct json value)
{
	double real = 0;
	memcpy(&real, &value.word[1], sizeof(real));
	return real;
}

/* The token after the value, or no value at the end of its container. */
static inline struct json json_after(struct json value)
{
	enum json_type type = json_type(value);
	if (type == JSON_OBJECT || type == JSON_ARRAY)
		value.word = value.tape->words + (uint32_t)*value.word;
	else
		value.word += type == JSON_INT || type == JSON_UINT || type == JSON_DOUBLE ? 2 : 1;

	char next = (char)(*value.word >> JSON_TYPE_SHIFT);
	if (next == ']' || next == '}')
		value.word = NULL;
	return value;
}

/* The first token within a container of the given type, or no value. */
static inline struct json json_first(struct json container, enum json_type type)
{
	bool has_any = container.word && json_type(container) == type &&
	               container.tape->words + (uint32_t)*container.word > container.word + 2;
	container.word = has_any ? container.word + 1 : NULL;
	return container;
}

static inline struct json_member json_member_at(struct json key)
{
	struct json_member member = { json_text(key),
		                      { key.tape, key.word ? key.word + 1 : NULL } };
	return member;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare the name */
#define json_for_each(item, array)                                                                 \
	for (struct json item = json_first(array, JSON_ARRAY); item.word; item = json_after(item))

#define json_for_each_member(member, object)                                                       \
	for (struct json_member member = json_member_at(json_first(object, JSON_OBJECT));          \
	     member.value.word; member = json_member_at(json_after(member.value)))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct json json_get(struct json object, const char *key)
{
	json_for_each_member(member, object) {
		if (slice_is(member.key, key))
			return member.value;
	}
	struct json missing = { NULL, NULL };
	return missing;
}

/* Even if its value is null. */
static inline bool json_has(struct json object, const char *key)
{
	return json_get(object, key).word != NULL;
}
