/* Spans as one compressed block of columns, which needs nothing else to be read. It keeps all that
 * a source sets, in the order given. docs/store.md has the layout. Any thread may call these. */
#pragma once

#include "base/error.h"
#include "trace/trace_set.h"

/* Appends the block to `out`. */
void span_block_encode(const struct span *spans, size_t count, struct buffer *out);

/* Appends the spans to `out`, or fails as columns_unpack() does and appends none. */
int span_block_decode(struct slice block, struct span_batch *out, struct error *err);
