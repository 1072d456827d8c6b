/* What sets a cluster apart from the baseline. */
#pragma once

#include "analysis/clusters/metrics.h"

/* Indices into the metrics' cohort. */
typedef VEC(uint32_t) member_list;

struct quartiles {
	double lower, median, upper; /* NAN if there are no values */
};

/* Of each metric, from a sample of the members. The caller frees them. */
struct quartiles *cluster_quartiles(const struct metrics *metrics, const member_list *members);

/* Names go into `arena`. */
void cluster_find_traits(struct request_cluster *cluster, const struct metrics *metrics,
                         const member_list *members, const struct quartiles *baseline,
                         struct arena *arena);
