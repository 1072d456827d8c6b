/* One large file, whose blocks are spread over the data nodes. */
#pragma once

#include "rpc.h"

#define KILOBYTE UINT64_C(1024)
#define MEGABYTE (1024 * KILOBYTE)

_Noreturn void hdfs_run_data_node(int listener);

/* The client library, which the middle tiers use too. Returns the bytes that it got. */
uint64_t hdfs_read(struct connections *connections, struct range range, rpc_sink *sink,
                   void *context);
