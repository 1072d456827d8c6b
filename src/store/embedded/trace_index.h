/* Which blocks may hold a trace, without reading the hashes of all.
 *
 * Span numbers are divided into *volumes*, and each volume into *stripes*. Once a volume is full,
 * the hashes of its blocks are dealt into buckets by their top bits, and each bucket becomes a row
 * of `span_index`: a list of words, each the rest of a hash and then its block's stripe. So a
 * look-up reads one row for each volume, and nothing is ever rewritten.
 *
 * It says nothing that the blocks' own lists do not. Where it is missing or damaged, those are
 * read. */
#pragma once

#include "store/embedded/state.h"

#define INDEX_VOLUME_SPANS (INT64_C(1) << 22)

/* Of span numbers, with both ends. A block that has been merged since may have an id beyond it. */
struct number_range {
	int64_t first, last;
};

typedef VEC(struct number_range) number_ranges;

int index_create(sqlite3 *connection, struct error *err);
/* Appends the ranges whose blocks may hold a wanted trace, newest first. */
void index_search(sqlite3 *connection, const struct wanted *wanted, number_ranges *out);

/* Steps of maintenance. */
int index_update(struct embedded *embedded, struct error *err);
int index_drop_empty_volumes(struct embedded *embedded, struct error *err);
