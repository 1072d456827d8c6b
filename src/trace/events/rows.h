/* Each request's rows, packed into a chain of small blocks, so that requests can grow side by side.
 *
 * A row is a varint of its point and some flags, then whichever of its batch, machine and item the
 * flags announce, then the step from the previous row's time. No row straddles two blocks: a zero
 * byte sends the reader on. Different chains may be written and read by different threads. */
#pragma once

#include <pthread.h>

#include "base/vec.h"

struct row {
	int64_t time_ns;
	uint64_t batch; /* its place in the input; once the log is settled, the number of its run */
	uint32_t point, machine;
	uint32_t item;     /* a hash; 0 for none */
	uint32_t sequence; /* in its chain; not stored */
};

typedef VEC(struct row) row_list;

/* A zeroed store is empty and ready. */
struct row_store {
	pthread_mutex_t lock; /* for new blocks */
	struct row_block **slabs;
	uint32_t block_count;
};

/* A zeroed chain is empty and ready. */
struct row_chain {
	int64_t time_ns; /* these three are of the last row */
	uint64_t batch;
	uint32_t machine;
	uint32_t first, last, used; /* blocks, and the bytes in the last */
};

struct row_cursor {
	const struct row_store *store;
	const struct row_block *block;
	const uint8_t *next, *end;
	struct row row;
};

void row_chain_append(struct row_store *store, struct row_chain *chain, const struct row *row);
void row_chain_clear(struct row_chain *chain); /* it keeps its blocks for new rows */

struct row_cursor row_cursor_at(const struct row_store *store, const struct row_chain *chain);
bool row_cursor_next(struct row_cursor *cursor); /* sets its `row` */

void row_store_free(struct row_store *store);
