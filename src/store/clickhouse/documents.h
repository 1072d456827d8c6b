/* Documents, all on the first shard. Each write is a row, and a name's last one counts. */
#pragma once

#include "store/clickhouse/state.h"

int clickhouse_put_document(struct store *store, const char *name, struct slice content,
                            struct error *err);
int clickhouse_get_document(struct store *store, const char *name, struct buffer *out,
                            struct error *err);
int clickhouse_list_documents(struct store *store, const char *prefix, struct store_names *out,
                              struct error *err);
