/* Reads the numbers of unwind and exception tables. Past the end it yields zeros, and says so. */
#pragma once

#include "base/slice.h"

struct cursor {
	struct slice rest;
	uint64_t address; /* of the next byte */
	bool has_failed;
};

uint64_t cursor_unsigned(struct cursor *cursor, size_t bytes);
int64_t cursor_signed(struct cursor *cursor, size_t bytes);
uint64_t cursor_uleb(struct cursor *cursor);
/* In a DW_EH_PE encoding. An indirect one gives the address of the pointer. */
uint64_t cursor_pointer(struct cursor *cursor, uint8_t encoding);
struct cursor cursor_take(struct cursor *cursor, uint64_t bytes);
