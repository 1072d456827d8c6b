/* What the files of this back end share. The shards know nothing of each other: a trace's spans,
 * row and citation are all on the one that its id picks, so each can answer for its own traces. */
#pragma once

#include <stdatomic.h>

#include "store/backend.h"
#include "store/clickhouse/binary.h"
#include "store/clickhouse/schema.h"
#include "store/clickhouse/sql.h"

/* A block holds traces of one lane, so that a worker need not read all of a shard. */
#define LANES_PER_SHARD 2

struct clickhouse {
	struct store store;
	struct location location;
	struct shard *shards;
	size_t shard_count;
	uint64_t writer; /* tells this process's blocks from others' with the same stamp */
	_Atomic int64_t next_stamp_ns;
	_Atomic uint64_t damaged_blocks;
	struct commits *commits;
	struct trails *trails;
	struct upkeep *upkeep;
};

typedef VEC(struct trace_id) trace_ids;
typedef VEC(int64_t) stamp_list;

static inline struct clickhouse *clickhouse_of(struct store *store)
{
	return (struct clickhouse *)store;
}

static inline size_t clickhouse_lane_count(const struct clickhouse *self)
{
	return self->shard_count * LANES_PER_SHARD;
}

static inline size_t clickhouse_lane_of(const struct clickhouse *self, struct trace_id id)
{
	return store_trace_hash(id) % clickhouse_lane_count(self);
}

/* Lane n is on shard n modulo their count. */
static inline size_t clickhouse_shard_of(const struct clickhouse *self, struct trace_id id)
{
	return store_trace_hash(id) % self->shard_count;
}

/* The first of `count` consecutive wall-clock times that this process has not used. */
int64_t clickhouse_take_stamps(struct clickhouse *self, size_t count);

/* Does `work` for all shards side by side, and returns the first failure. */
int clickhouse_on_shards(struct clickhouse *self,
                         int (*work)(void *context, size_t shard, struct error *err), void *context,
                         struct error *err);
/* Appends the rows that each shard gives for `sql`. */
int clickhouse_select_all(struct clickhouse *self, const char *sql, struct buffer *out,
                          struct error *err);
/* Appends a block's spans. A damaged one is no error: it is counted, and appends none. */
int clickhouse_decode(struct clickhouse *self, struct slice block, struct span_batch *out,
                      struct error *err);
/* Replaces `out` with a string for each block that has one of the stamps. */
int clickhouse_select_blocks(struct shard *shard, const int64_t *stamps, size_t count,
                             struct buffer *out, struct error *err);
