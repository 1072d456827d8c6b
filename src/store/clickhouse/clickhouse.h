/* The store on ClickHouse shards, over HTTP. See docs/cluster.md. */
#pragma once

#include "store/store.h"

int clickhouse_open(const char *url, struct store **out, struct error *err);
