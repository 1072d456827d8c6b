/* Splits requests into fast and slow by clustering each group's: see docs/patterns.md. */
#pragma once

#include "analysis/compare/sides.h"
#include "base/error.h"
#include "result/cluster.h"

/* What --cluster-on names: "duration", an attribute, or "service:operation". With none, all times
 * and kernel metrics. */
struct metric_names {
	const char *const *items;
	size_t count;
};

/* Fills `sides`, which has room for each of the table's requests: those of slow clusters are
 * SIDE_AFTER, and all others SIDE_BEFORE. There may be no slow cluster. Fails if no request has one
 * of the metrics. Either way, release `out` with request_clusters_free(). */
int clusters_split(const struct edge_table *table, struct metric_names metrics, enum side *sides,
                   struct request_clusters *out, struct error *err);
