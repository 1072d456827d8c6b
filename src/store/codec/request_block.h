/* Request rows as one compressed block of columns. Any thread may call these. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "store/requests.h"

/* Appends the block to `out`. */
void request_block_encode(const struct request_row *rows, size_t count, struct buffer *out);

/* Appends the rows to `out`, or fails as columns_unpack() does and appends none. */
int request_block_decode(struct slice block, struct request_rows *out, struct error *err);
