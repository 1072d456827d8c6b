#include "binary/cursor.h"

#include <dwarf.h>

#define FORMAT_MASK 0x0f
#define BASE_MASK 0x70

struct cursor cursor_take(struct cursor *cursor, uint64_t bytes)
{
	if (bytes > cursor->rest.length) {
		cursor->has_failed = true;
		bytes = cursor->rest.length;
	}
	struct cursor taken = *cursor;
	taken.rest.length = bytes;
	cursor->rest = slice_range(cursor->rest, bytes, cursor->rest.length);
	cursor->address += bytes;
	return taken;
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t bytes)
{
	struct slice taken = cursor_take(cursor, bytes).rest;
	uint64_t value = 0;
	for (size_t i = 0; i < taken.length; i++)
		value |= (uint64_t)(uint8_t)taken.data[i] << (8 * i);
	return value;
}

static uint64_t extend_sign(uint64_t value, size_t bits)
{
	uint64_t sign = bits < 64 ? UINT64_C(1) << (bits - 1) : 0;
	return (value ^ sign) - sign;
}

int64_t cursor_signed(struct cursor *cursor, size_t bytes)
{
	return extend_sign(cursor_unsigned(cursor, bytes), 8 * bytes);
}

static uint64_t read_leb(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0, byte;
	size_t bits = 0;
	do {
		byte = cursor_unsigned(cursor, 1);
		if (bits < 64)
			value |= (byte & 0x7f) << bits;
		bits += 7;
	} while (byte & 0x80);
	return is_signed ? extend_sign(value, bits) : value;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
	return read_leb(cursor, false);
}

static uint64_t read_number(struct cursor *cursor, uint8_t format)
{
	switch (format) {
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return read_leb(cursor, format == DW_EH_PE_sleb128);
	case DW_EH_PE_udata2:
		return cursor_unsigned(cursor, 2);
	case DW_EH_PE_sdata2:
		return cursor_signed(cursor, 2);
	case DW_EH_PE_udata4:
		return cursor_unsigned(cursor, 4);
	case DW_EH_PE_sdata4:
		return cursor_signed(cursor, 4);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_unsigned(cursor, 8);
	default:
		cursor->has_failed = true;
		return 0;
	}
}

uint64_t cursor_pointer(struct cursor *cursor, uint8_t encoding)
{
	if (encoding == DW_EH_PE_omit)
		return 0;
	uint64_t place = cursor->address;
	uint64_t value = read_number(cursor, encoding & FORMAT_MASK);
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		return value ? place + value : 0;
	if (encoding & BASE_MASK)
		cursor->has_failed = true;
	return value;
}
