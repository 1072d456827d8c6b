/* Appends protobuf fields to a buffer. Every call writes its field, default value or not. */
#pragma once

#include "base/buffer.h"

void proto_put_varint(struct buffer *out, uint32_t field, uint64_t value);
void proto_put_fixed64(struct buffer *out, uint32_t field, uint64_t value);
void proto_put_bytes(struct buffer *out, uint32_t field, struct slice bytes);

/* Opens a nested message or a packed list. Pass the result to proto_close() after its content. */
size_t proto_open(struct buffer *out, uint32_t field);
void proto_close(struct buffer *out, size_t start);
void proto_put_packed(struct buffer *out, uint64_t value); /* one item of a packed list */
