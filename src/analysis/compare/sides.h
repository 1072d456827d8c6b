/* Two sets of requests that are to be compared, like with like. */
#pragma once

#include "analysis/edges/cohort.h"

/* After a split, the fast requests are "before" and the slow ones "after". */
enum side {
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDE_COUNT
};

/* One group's requests, in order of start. Either side may be empty. */
struct stratum {
	const struct symbol *name;
	request_list members[SIDE_COUNT];
};

/* It borrows the table, which has the requests of both sides. */
struct sides {
	const struct edge_table *table;
	VEC(struct stratum) strata; /* the largest first */
	/* The attribute that the sides were told apart by, and which so explains nothing; or NULL.
	 */
	const struct symbol *key;
};
