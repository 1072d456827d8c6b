/* Named values on spans, events, links and resources. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/symbol.h"

/* Readers refuse values nested deeper, so code that walks a value may recurse. */
#define VALUE_MAX_DEPTH 32

enum value_type {
	VALUE_EMPTY,
	VALUE_STRING, /* valid UTF-8 */
	VALUE_BOOL,
	VALUE_INT,
	VALUE_DOUBLE,
	VALUE_BYTES,
	VALUE_ARRAY, /* members whose keys are NULL */
	VALUE_MAP,
};

struct attribute {
	const struct symbol *key;
	enum value_type type;
	uint32_t length; /* of `text` in bytes, or of `members` */
	union {
		bool boolean;
		int64_t integer;
		double real;
		const char *text; /* strings and bytes, followed by a NUL */
		const struct attribute *members;
	};
};

struct attributes {
	const struct attribute *items;
	uint32_t count;
};

/* Copies `text` into the arena, repairing invalid UTF-8. */
struct attribute attribute_string(struct arena *arena, const struct symbol *key, struct slice text);
/* Borrows `text`, which is valid UTF-8 and followed by a NUL, as a symbol's is. */
struct attribute attribute_borrowed(const struct symbol *key, struct slice text);
struct attribute attribute_int(const struct symbol *key, int64_t value);
struct attribute attribute_double(const struct symbol *key, double value);
struct attribute attribute_bool(const struct symbol *key, bool value);

/* The text of a string; empty for NULL and for every other type. */
struct slice attribute_slice(const struct attribute *attribute);
/* True for a finite number, or a string that is one: Zipkin and CSV have only strings. */
bool attribute_to_number(const struct attribute *attribute, double *out);
/* Appends the value as people read it: text, 42, true, [a, b]. */
void attribute_format(const struct attribute *attribute, struct buffer *out);
uint64_t attribute_hash(const struct attribute *attribute); /* of the value alone */

const struct attribute *attributes_find(struct attributes attributes, const struct symbol *key);
/* A deep copy, which owes nothing to the memory of the original. */
struct attributes attributes_clone(struct arena *arena, struct attributes attributes);
size_t attributes_clone_size(struct attributes attributes); /* what that takes from the arena */
uint64_t attributes_hash(struct attributes attributes);     /* of keys and values, in order */
