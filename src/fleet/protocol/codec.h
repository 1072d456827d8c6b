/* Structs as protobuf messages, by a table of their members. A member's number is its place in the
 * table, from 1, so a table may grow at its end and never change otherwise. */
#pragma once

#include "base/buffer.h"
#include "base/symbol.h"
#include "base/vec.h"

#define CODEC_NAME_BYTES_MAX 4096

enum member_type {
	MEMBER_BOOL,
	MEMBER_32_BITS,
	MEMBER_64_BITS, /* an integer or a double */
	MEMBER_BYTES,   /* a slice */
	MEMBER_NAME,    /* a symbol, or NULL */
	MEMBER_LIST,    /* a VEC of structs */
};

struct layout_member {
	enum member_type type;
	size_t offset;
	const struct layout *items; /* of a list */
};

struct layout {
	size_t size;
	const struct layout_member *members;
	size_t member_count;
};

void codec_encode(const struct layout *layout, const void *message, struct buffer *out);
/* Into a zeroed struct, whose slices then point into `bytes`. It must be freed even if the bytes
 * are malformed, which gives false. */
bool codec_decode(const struct layout *layout, struct slice bytes, void *message);
void codec_free(const struct layout *layout, void *message); /* its lists; it is zeroed again */
