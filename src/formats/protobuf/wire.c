#include "formats/protobuf/wire.h"

#include <endian.h>

#define VARINT_MAX_BYTES 10

static inline bool take_varint(struct slice *rest, uint64_t *out)
{
	uint64_t value = 0;
	for (size_t i = 0; i < rest->length && i < VARINT_MAX_BYTES; i++) {
		value |= (uint64_t)(rest->data[i] & 0x7f) << 7 * i;
		if (!(rest->data[i] & 0x80)) {
			*out = value;
			*rest = slice_range(*rest, i + 1, rest->length);
			return true;
		}
	}
	return false;
}

static inline bool take_fixed(struct slice *rest, size_t size, uint64_t *out)
{
	if (rest->length < size)
		return false;
	*out = 0;
	memcpy(out, rest->data, size);
	*out = le64toh(*out);
	*rest = slice_range(*rest, size, rest->length);
	return true;
}

__attribute__((always_inline)) static inline bool take_header(struct slice *rest,
                                                              struct wire_field *field)
{
	field->bytes = slice_range(*rest, 0, 0);
	if (!take_varint(rest, &field->tag) || !(field->tag >> 3))
		return false;
	switch (field->tag & 7) {
	case WIRE_VARINT:
	case WIRE_BYTES:
		return take_varint(rest, &field->value);
	case WIRE_FIXED64:
		return take_fixed(rest, sizeof(uint64_t), &field->value);
	case WIRE_FIXED32:
		return take_fixed(rest, sizeof(uint32_t), &field->value);
	default:
		return false;
	}
}

bool wire_take_header(struct slice *rest, struct wire_field *field)
{
	return take_header(rest, field);
}

bool wire_take_any_field(struct slice *rest, struct wire_field *field)
{
	struct slice after = *rest;
	if (!take_header(&after, field) || wire_content_length(field) > after.length)
		return false;
	field->bytes = slice_range(after, 0, wire_content_length(field));
	*rest = slice_range(after, field->bytes.length, after.length);
	return true;
}

struct wire_field wire_find_field(struct slice message, uint64_t tag)
{
	struct wire_field found = { .bytes = slice_of("") };
	for (struct wire_field field; wire_take_field(&message, &field);) {
		if (field.tag == tag)
			found = field;
	}
	return found;
}

bool wire_is_message(struct slice message)
{
	for (struct wire_field field; wire_take_field(&message, &field);)
		continue;
	return !message.length;
}
