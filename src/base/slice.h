/* Borrowed bytes with a length; not NUL-terminated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slice {
	const char *data;
	size_t length;
};

/* printf("%.*s", SLICE_ARGS(text)) */
#define SLICE_ARGS(slice) (int)(slice).length, (slice).data

static inline struct slice slice_of(const char *text)
{
	struct slice slice = { text, strlen(text) };
	return slice;
}

static inline bool slice_equals(struct slice a, struct slice b)
{
	return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool slice_is(struct slice slice, const char *text)
{
	return slice_equals(slice, slice_of(text));
}

/* The bytes from `start` up to `end`. */
static inline struct slice slice_range(struct slice slice, size_t start, size_t end)
{
	struct slice range = { slice.data + start, end - start };
	return range;
}

bool slice_is_nocase(struct slice slice, const char *text);
bool slice_starts_with(struct slice slice, const char *prefix);
bool slice_ends_with(struct slice slice, const char *suffix);
struct slice slice_trim(struct slice slice); /* of ASCII white space */
/* Returns what precedes the first `separator`, and leaves what follows it in *rest. */
struct slice slice_cut(struct slice *rest, char separator);

/* The whole slice must be the number. One too large for a double reads as infinity. */
bool slice_to_int(struct slice slice, int64_t *out);
bool slice_to_double(struct slice slice, double *out);

/* The same in every run and on every machine. */
uint64_t slice_hash(struct slice slice);
