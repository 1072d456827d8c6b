#include "fleet/protocol/codec.h"

#include "base/text.h"
#include "formats/protobuf/wire.h"
#include "formats/writers/proto_writer.h"

/* Any VEC. */
struct __attribute__((may_alias)) list {
	char *items;
	size_t count, capacity;
};

static void encode_list(const struct layout *items, const struct list *list, uint32_t number,
                        struct buffer *out)
{
	for (size_t i = 0; i < list->count; i++) {
		size_t start = proto_open(out, number);
		codec_encode(items, list->items + i * items->size, out);
		proto_close(out, start);
	}
}

static size_t width_of(enum member_type type)
{
	if (type == MEMBER_BOOL)
		return sizeof(bool);
	return type == MEMBER_32_BITS ? sizeof(uint32_t) : sizeof(uint64_t);
}

static uint64_t load_number(enum member_type type, const void *place)
{
	uint64_t wide = 0;
	uint32_t narrow = 0;
	if (type == MEMBER_BOOL)
		return *(const bool *)place;
	memcpy(type == MEMBER_32_BITS ? (void *)&narrow : (void *)&wide, place, width_of(type));
	return wide | narrow;
}

static void encode_member(const struct layout_member *member, const void *place, uint32_t number,
                          struct buffer *out)
{
	const struct symbol *const *name = place;
	if (member->type == MEMBER_LIST)
		encode_list(member->items, place, number, out);
	else if (member->type == MEMBER_BYTES)
		proto_put_bytes(out, number, *(const struct slice *)place);
	else if (member->type != MEMBER_NAME)
		proto_put_varint(out, number, load_number(member->type, place));
	else if (*name)
		proto_put_bytes(out, number,
		                utf8_truncate(symbol_slice(*name), CODEC_NAME_BYTES_MAX));
}

void codec_encode(const struct layout *layout, const void *message, struct buffer *out)
{
	for (size_t i = 0; i < layout->member_count; i++)
		encode_member(&layout->members[i],
		              (const char *)message + layout->members[i].offset, i + 1, out);
}

static void store_number(enum member_type type, void *place, uint64_t wide)
{
	uint32_t narrow = (uint32_t)wide;
	if (type == MEMBER_BOOL)
		*(bool *)place = wide != 0;
	else
		memcpy(place, type == MEMBER_32_BITS ? (void *)&narrow : (void *)&wide,
		       width_of(type));
}

static bool decode_item(const struct layout *items, struct slice bytes, struct list *list)
{
	list->items = vec_grow(list->items, &list->capacity, list->count + 1, items->size);
	void *item = memset(list->items + list->count++ * items->size, 0, items->size);
	return codec_decode(items, bytes, item);
}

static bool decode_member(const struct layout_member *member, const struct wire_field *field,
                          void *place)
{
	bool is_number = member->type <= MEMBER_64_BITS;
	if ((field->tag & 7) != (is_number ? WIRE_VARINT : WIRE_BYTES))
		return false;
	if (is_number)
		store_number(member->type, place, field->value);
	else if (member->type == MEMBER_LIST)
		return decode_item(member->items, field->bytes, place);
	else if (member->type == MEMBER_BYTES)
		*(struct slice *)place = field->bytes;
	else if (field->bytes.length <= CODEC_NAME_BYTES_MAX)
		*(const struct symbol **)place = symbol_intern(field->bytes);
	else
		return false;
	return true;
}

bool codec_decode(const struct layout *layout, struct slice bytes, void *message)
{
	for (struct wire_field field; wire_take_field(&bytes, &field);) {
		uint64_t index = (field.tag >> 3) - 1;
		if (index < layout->member_count &&
		    !decode_member(&layout->members[index], &field,
		                   (char *)message + layout->members[index].offset))
			return false;
	}
	return !bytes.length;
}

void codec_free(const struct layout *layout, void *message)
{
	for (const struct layout_member *member = layout->members;
	     member < layout->members + layout->member_count; member++) {
		if (member->type != MEMBER_LIST)
			continue;
		struct list *list = (struct list *)((char *)message + member->offset);
		for (size_t i = 0; i < list->count; i++)
			codec_free(member->items, list->items + i * member->items->size);
		free(list->items);
	}
	memset(message, 0, layout->size);
}
