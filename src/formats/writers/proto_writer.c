#include "formats/writers/proto_writer.h"

#include <endian.h>

#include "formats/protobuf/wire.h"

#define VARINT_MAX_BYTES 10

static size_t encode_varint(uint64_t value, char bytes[VARINT_MAX_BYTES])
{
	size_t length = 0;
	for (; value >= 0x80; value >>= 7)
		bytes[length++] = (char)(value | 0x80);
	bytes[length++] = (char)value;
	return length;
}

void proto_put_packed(struct buffer *out, uint64_t value)
{
	char bytes[VARINT_MAX_BYTES];
	buffer_append(out, (struct slice){ bytes, encode_varint(value, bytes) });
}

static void put_tag(struct buffer *out, uint32_t field, enum wire_type type)
{
	proto_put_packed(out, WIRE_TAG(field, type));
}

void proto_put_varint(struct buffer *out, uint32_t field, uint64_t value)
{
	put_tag(out, field, WIRE_VARINT);
	proto_put_packed(out, value);
}

void proto_put_fixed64(struct buffer *out, uint32_t field, uint64_t value)
{
	uint64_t little = htole64(value);
	put_tag(out, field, WIRE_FIXED64);
	buffer_append(out, (struct slice){ (const char *)&little, sizeof(little) });
}

void proto_put_bytes(struct buffer *out, uint32_t field, struct slice bytes)
{
	put_tag(out, field, WIRE_BYTES);
	proto_put_packed(out, bytes.length);
	buffer_append(out, bytes);
}

size_t proto_open(struct buffer *out, uint32_t field)
{
	put_tag(out, field, WIRE_BYTES);
	return out->length;
}

/* The length is known only now, so the content moves up to make room for it. */
void proto_close(struct buffer *out, size_t start)
{
	size_t length = out->length - start;
	char prefix[VARINT_MAX_BYTES];
	size_t prefix_length = encode_varint(length, prefix);
	buffer_append(out, (struct slice){ prefix, prefix_length });
	memmove(out->data + start + prefix_length, out->data + start, length);
	memcpy(out->data + start, prefix, prefix_length);
}
