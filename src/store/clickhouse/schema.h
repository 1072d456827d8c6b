/* The tables, which are the same on every shard. docs/cluster.md describes them. */
#pragma once

#include "store/clickhouse/shard.h"

#define SCHEMA_VERSION 1

/* A partition holds an hour of arrivals, and is named by its number. Partition 0 holds what has
 * outlived its own for being cited. */
#define PARTITION_NS (3600 * NS_PER_S)

/* Creates what is missing. Fails if the shard is of a newer version, or was not the one at `index`
 * of `count` before: its traces would be looked for elsewhere. */
int schema_prepare(struct shard *shard, size_t index, size_t count, struct error *err);
