/* The edges' times summed up the tree of calling contexts, for a differential flame graph. */
#pragma once

#include "analysis/edges/edge_table.h"
#include "result/comparison.h"

/* Fills the comparison's call tree. `edge_times_ns` has a pair for each of the table's edges. */
void call_tree_list(const struct edge_table *table, const struct figures *edge_times_ns,
                    struct comparison *comparison);
