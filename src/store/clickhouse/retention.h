/* Retention and usage. Dropping an hour's partition costs nothing. Deleting rows rewrites parts in
 * the background, so it is done only for size and for citations that have lapsed. */
#pragma once

#include "store/clickhouse/state.h"

struct upkeep *upkeep_new(size_t shard_count);
void upkeep_free(struct upkeep *upkeep);

int clickhouse_maintain(struct store *store, struct store_retention retention, struct error *err);
int clickhouse_usage(struct store *store, struct store_usage *out, struct error *err);
