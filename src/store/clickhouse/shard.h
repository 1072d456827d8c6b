/* One ClickHouse server. Any thread may send it statements. A shard that is down fails them, and
 * nothing has to be done when it is back. */
#pragma once

#include <pthread.h>

#include "base/buffer.h"
#include "base/units.h"
#include "store/clickhouse/location.h"

/* A statement fails if this host's clock and the shard's differ by more. */
#define SHARD_MAX_SKEW_NS (5 * NS_PER_S)
/* An insert is acknowledged within this time of its stamp, or fails. */
#define SHARD_INSERT_NS (10 * NS_PER_S)

struct shard {
	const struct location *location;
	const char *host;
	pthread_mutex_t lock;
	VEC(struct client *) idle_clients;
};

void shard_init(struct shard *shard, const struct location *location, const char *host);
void shard_free(struct shard *shard);

/* Replaces `out` with the rows, in RowBinary. */
__attribute__((format(printf, 4, 5))) int shard_select(struct shard *shard, struct buffer *out,
                                                       struct error *err, const char *format, ...);
/* For a statement that gives one row of `count` counts, sizes or times; zeros if it gives none. */
__attribute__((format(printf, 5, 6))) int shard_select_numbers(struct shard *shard, int64_t *out,
                                                               size_t count, struct error *err,
                                                               const char *format, ...);
__attribute__((format(printf, 3, 4))) int shard_execute(struct shard *shard, struct error *err,
                                                        const char *format, ...);
/* `rows` are in RowBinary, and may be none. `stamp_ns` is when they were made, by the wall clock.
 */
int shard_insert(struct shard *shard, const char *table, const struct buffer *rows,
                 int64_t stamp_ns, struct error *err);
int shard_create_database(struct shard *shard, struct error *err);
