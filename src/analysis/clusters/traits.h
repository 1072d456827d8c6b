/* What sets a cluster apart from the baseline. */
#pragma once

#include "analysis/clusters/metrics.h"

/* Indices into the metrics' cohort. */
typedef VEC(uint32_t) member_list;

/* Names go into `arena`. */
void cluster_find_traits(struct request_cluster *cluster, const struct metrics *metrics,
                         const member_list *members, const member_list *baseline,
                         struct arena *arena);
