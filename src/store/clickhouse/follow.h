/* Follows new blocks. Several receivers insert at once, so blocks do not appear in the order of
 * their stamps. But one that was acknowledged appeared within a known time of its stamp. So a
 * cursor is a floor, below which all has been had, and a trail of what has been had above it. */
#pragma once

#include "store/clickhouse/state.h"

int clickhouse_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                      size_t max_spans, struct span_batch *out, struct error *err);
