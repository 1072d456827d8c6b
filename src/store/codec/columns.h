/* The container of every block: runs of bytes, each compressed on its own.
 *
 *     block  = checksum:8 version:varint column_count:varint column*
 *     column = length:varint stored_length:varint bytes
 *
 * The checksum is slice_hash() of all after it. The bytes are a zstd frame, unless the two lengths
 * are equal. Varints are protobuf's, and words are little-endian. */
#pragma once

#include <endian.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

#define VARINT_MAX_BYTES 10

/* A column being read. Past its end it gives zeros and is marked, so one test can come last. */
struct column {
	struct slice rest;
	bool is_overrun;
};

/* Appends the block to `out`, and frees the columns. */
void columns_pack(struct buffer *columns, size_t count, struct buffer *out);
/* The columns borrow from `block` and `arena`. -EBADMSG if it is damaged, and -EPROTO if it is
 * sound but of another version. */
int columns_unpack(struct slice block, struct column *columns, size_t count, struct arena *arena,
                   struct error *err);
/* -EBADMSG unless each column was read exactly to its end. */
int columns_check_ends(const struct column *columns, size_t count, struct error *err);
size_t columns_unpacked_bytes(struct slice block); /* of a block that is sound */

static inline char *column_room(struct buffer *column, size_t bytes)
{
	bool has_room = column->data && column->length + bytes < column->capacity;
	return has_room ? column->data + column->length : buffer_reserve(column, bytes);
}

static inline void column_put(struct buffer *column, uint64_t value)
{
	char *next = column_room(column, VARINT_MAX_BYTES);
	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	column->length = next - column->data;
}

/* Small numbers of either sign become small. Differences wrap, so any two times have one. */
static inline uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t code)
{
	return code >> 1 ^ -(code & 1);
}

static inline void column_put_word(struct buffer *column, uint64_t value)
{
	value = htole64(value);
	memcpy(column_room(column, sizeof(value)), &value, sizeof(value));
	column->length += sizeof(value);
}

/* With its bytes reversed, a round number is a short varint. */
static inline void column_put_real(struct buffer *column, double value)
{
	uint64_t bits = 0;
	memcpy(&bits, &value, sizeof(bits));
	column_put(column, __builtin_bswap64(bits));
}

static inline void column_put_text(struct buffer *column, struct slice text)
{
	column_put(column, text.length);
	buffer_append(column, text);
}

static inline struct slice column_take_bytes(struct column *column, uint64_t length)
{
	if (length > column->rest.length) {
		column->is_overrun = true;
		return slice_of("");
	}
	struct slice bytes = { column->rest.data, length };
	column->rest = slice_range(column->rest, length, column->rest.length);
	return bytes;
}

static inline uint64_t column_take(struct column *column)
{
	uint64_t value = 0;
	size_t limit = MIN(column->rest.length, VARINT_MAX_BYTES);
	for (size_t i = 0; i < limit; i++) {
		uint8_t byte = column->rest.data[i];
		value |= (uint64_t)(byte & 0x7f) << 7 * i;
		if (byte < 0x80) {
			column->rest = slice_range(column->rest, i + 1, column->rest.length);
			return value;
		}
	}
	column->is_overrun = true;
	return 0;
}

/* A number that must not exceed `max`. */
static inline uint64_t column_take_up_to(struct column *column, uint64_t max)
{
	uint64_t value = column_take(column);
	column->is_overrun |= value > max;
	return value > max ? 0 : value;
}

/* A count of things that follow in this column, and take a byte at least. */
static inline uint32_t column_take_count(struct column *column)
{
	return column_take_up_to(column, MIN(column->rest.length, UINT32_MAX));
}

static inline uint64_t column_take_word(struct column *column)
{
	uint64_t value = 0;
	struct slice bytes = column_take_bytes(column, sizeof(value));
	if (bytes.length)
		memcpy(&value, bytes.data, sizeof(value));
	return le64toh(value);
}

static inline double column_take_real(struct column *column)
{
	uint64_t bits = __builtin_bswap64(column_take(column));
	double value = 0;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline struct slice column_take_text(struct column *column)
{
	return column_take_bytes(column, column_take(column));
}
