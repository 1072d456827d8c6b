/* Reads traces. The table `traces` says when each one's spans arrived, which is how `blocks` is
 * ordered. */
#pragma once

#include "store/clickhouse/state.h"
#include "store/collector.h"

/* For traces of one shard, and those blocks alone for which the SQL `condition` holds. */
int clickhouse_find_stamps(struct shard *shard, const trace_ids *ids, const char *condition,
                           stamp_list *out, struct error *err);
int clickhouse_collect(struct clickhouse *self, struct shard *shard, const trace_ids *ids,
                       const char *condition, struct collector *collector, struct error *err);

int clickhouse_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                          struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                          struct error *err);
int clickhouse_read_range(struct store *store, struct time_range range, struct store_caps caps,
                          struct span_batch *out, struct store_cut *cut, struct error *err);
