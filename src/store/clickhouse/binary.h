/* ClickHouse's RowBinary format, for rows whose numbers all have 64 bits: each is little-endian,
 * and a string is a LEB128 length and its bytes. */
#pragma once

#include "base/buffer.h"
#include "base/symbol.h"
#include "trace/id.h"

void binary_put_number(struct buffer *out, uint64_t number);
void binary_put_real(struct buffer *out, double real);
void binary_put_string(struct buffer *out, struct slice text);
void binary_put_trace(struct buffer *out, struct trace_id id); /* as two numbers */

/* Each takes a value off the front. Beyond the end they give zeros and empty strings. */
uint64_t binary_take_unsigned(struct slice *rows);
int64_t binary_take_signed(struct slice *rows);
double binary_take_real(struct slice *rows);
struct slice binary_take_string(struct slice *rows);
const struct symbol *binary_take_symbol(struct slice *rows);
struct trace_id binary_take_trace(struct slice *rows);
