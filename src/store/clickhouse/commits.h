/* Joins the spans of concurrent callers into one insert for each shard, and spaces those inserts:
 * each makes a part, and ClickHouse refuses more when they come faster than it can merge them. */
#pragma once

#include "store/clickhouse/state.h"

struct commits *commits_new(void);
void commits_free(struct commits *commits);

int clickhouse_add_spans(struct store *store, const struct span *spans, size_t count,
                         struct error *err);
