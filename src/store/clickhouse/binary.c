#include "store/clickhouse/binary.h"

#include <endian.h>

#include "base/memory.h"

void binary_put_number(struct buffer *out, uint64_t number)
{
	number = htole64(number);
	buffer_append(out, (struct slice){ (const char *)&number, sizeof(number) });
}

void binary_put_real(struct buffer *out, double real)
{
	uint64_t bits;
	memcpy(&bits, &real, sizeof(bits));
	binary_put_number(out, bits);
}

void binary_put_string(struct buffer *out, struct slice text)
{
	size_t length = text.length;
	for (; length >= 0x80; length >>= 7)
		buffer_append_char(out, (char)(length | 0x80));
	buffer_append_char(out, (char)length);
	buffer_append(out, text);
}

void binary_put_trace(struct buffer *out, struct trace_id id)
{
	binary_put_number(out, id.high);
	binary_put_number(out, id.low);
}

static struct slice take(struct slice *rows, size_t length)
{
	struct slice taken = slice_range(*rows, 0, MIN(length, rows->length));
	*rows = slice_range(*rows, taken.length, rows->length);
	return taken;
}

uint64_t binary_take_unsigned(struct slice *rows)
{
	uint64_t number = 0;
	struct slice bytes = take(rows, sizeof(number));
	memcpy(&number, bytes.data, bytes.length);
	return le64toh(number);
}

int64_t binary_take_signed(struct slice *rows)
{
	return (int64_t)binary_take_unsigned(rows);
}

double binary_take_real(struct slice *rows)
{
	uint64_t bits = binary_take_unsigned(rows);
	double real;
	memcpy(&real, &bits, sizeof(real));
	return real;
}

struct slice binary_take_string(struct slice *rows)
{
	uint64_t length = 0;
	for (unsigned shift = 0; shift < 64 && rows->length; shift += 7) {
		uint8_t byte = take(rows, 1).data[0];
		length |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return take(rows, length);
}

const struct symbol *binary_take_symbol(struct slice *rows)
{
	return symbol_intern(binary_take_string(rows));
}

struct trace_id binary_take_trace(struct slice *rows)
{
	struct trace_id id;
	id.high = binary_take_unsigned(rows);
	id.low = binary_take_unsigned(rows);
	return id;
}
