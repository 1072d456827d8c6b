/* Runs a query on recorded traces. This is the reference for what a query means. */
#pragma once

#include "query/table.h"
#include "trace/trace.h"

/* The joins of one request stop at either limit, and the table is told of the loss. */
#define JOIN_TUPLES_MAX 50000000 /* that are looked at */
#define JOIN_MIB_MAX 512         /* for those that are held */

/* Adds the tuples of each request to a table of the same plan. Forks and joins are known only from
 * spans that were read with their events. */
void query_evaluate(const struct plan *plan, const struct trace *requests, size_t count,
                    struct table *table);
