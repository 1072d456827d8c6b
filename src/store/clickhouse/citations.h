/* Citing a trace only notes its id. Just before its hour is dropped, its spans and rows are copied
 * into the partition of the cited, where reads find them as they find any others. */
#pragma once

#include "store/clickhouse/state.h"

int clickhouse_cite(struct store *store, const struct trace_id *ids, size_t count,
                    struct error *err);

/* Copies what arrived before the time, of the traces that are cited. */
int citations_rescue(struct clickhouse *self, struct shard *shard, int64_t before_ns,
                     struct error *err);
/* Appends some of the traces that were last cited before the time, the oldest first. */
int citations_list_older(struct shard *shard, int64_t before_ns, trace_ids *out, struct error *err);
/* Deletes what was kept for these, which are not none, and their citations before the time. */
int citations_forget(struct shard *shard, const trace_ids *ids, int64_t before_ns,
                     struct error *err);
