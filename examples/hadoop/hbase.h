/* A table of rows in HDFS, behind a region server. */
#pragma once

#include "rpc.h"

_Noreturn void hbase_run_region_server(int listener);
uint64_t hbase_scan(struct connections *connections, struct range rows); /* returns the bytes */
