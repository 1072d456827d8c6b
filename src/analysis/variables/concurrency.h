/* Concurrency: how many others are inside an edge when a request enters it.
 *
 * Slowness raises that number even where nothing queues, so a correlation with latency proves
 * nothing. A queue shows in the step from one arrival to the next (Lindley's recursion): each
 * departure lets the next request proceed, so an arrival that finds more ahead of it than its
 * predecessor did stays longer, and one that comes later stays shorter. Where a slow spell is the
 * cause, two neighbours share its slowness, and neither holds. */
#pragma once

#include "analysis/edges/edge_table.h"

/* Whether the edge, in any context and for requests of any type, behaves as a queue: one per
 * process, or one for all. If so, fills `others` with a count for each (piece's address, 0). */
bool concurrency_in_queue(const struct edge_table *table, struct edge edge, struct map *others);
