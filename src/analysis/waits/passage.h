/* One request's time at a place, by the state that its thread was in. */
#pragma once

#include "analysis/waits/waits.h"

/* A kernel span, and how much of it lies at the place. */
struct overlap {
	const struct span *span;
	double ns;
	enum wait_kind wait;
};

/* A zeroed one is ready, and can be reused. */
struct passage {
	double total_ns;
	double wait_ns[WAIT_KIND_COUNT];
	double page_faults;
	bool is_known, is_from_metrics;
	VEC(struct overlap) overlaps;
};

void passage_measure(struct passage *passage, const struct edge_table *table,
                     const struct request *request, struct locus locus);
