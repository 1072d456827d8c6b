/* Reads protobuf's wire format in place. A message is a run of fields, each a varint tag (number
 * << 3 | type) and a value. The schema is the caller's: it switches on tags, so that a field of an
 * unexpected type is passed over like an unknown one. */
#pragma once

#include "base/slice.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5
};

#define WIRE_TAG(number, type) ((number) << 3 | (type))
#define WIRE_HEADER_MAX_BYTES 20

struct wire_field {
	uint64_t tag;
	uint64_t value;     /* a number's bits, or the length of `bytes` */
	struct slice bytes; /* empty for a number */
};

/* Takes a field off `rest`, except for the content of a WIRE_BYTES. False if it is malformed or
 * cut off. */
bool wire_take_header(struct slice *rest, struct wire_field *field);

/* Takes a whole field off `rest`. False at the end, where `rest` is empty unless it is malformed.
 */
bool wire_take_any_field(struct slice *rest, struct wire_field *field);

/* The same, but quick for most fields: those with a tag and a length of one byte each. */
static inline bool wire_take_field(struct slice *rest, struct wire_field *field)
{
	if (rest->length < 2)
		return false;
	uint8_t tag = rest->data[0];
	uint8_t length = rest->data[1];
	size_t end = 2 + (size_t)length;
	if ((tag | length) & 0x80 || (tag & 7) != WIRE_BYTES || !(tag >> 3) || end > rest->length)
		return wire_take_any_field(rest, field);
	*field = (struct wire_field){ tag, length, slice_range(*rest, 2, end) };
	*rest = slice_range(*rest, end, rest->length);
	return true;
}

/* The last field with the tag, or an empty one. */
struct wire_field wire_find_field(struct slice message, uint64_t tag);
bool wire_is_message(struct slice message); /* whole fields, whatever is in them */

static inline uint64_t wire_content_length(const struct wire_field *field)
{
	return (field->tag & 7) == WIRE_BYTES ? field->value : 0;
}
