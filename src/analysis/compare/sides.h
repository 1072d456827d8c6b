/* Two sets of requests that are to be compared, like with like. */
#pragma once

#include "analysis/edges/cohort.h"

/* After a split, the fast requests are "before" and the slow ones "after". */
enum side {
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDE_COUNT
};

#define SIDE_NEITHER SIDE_COUNT

/* One group's requests, in order of start. Either side may be empty. */
struct stratum {
	const struct symbol *name;
	request_list members[SIDE_COUNT];
	bool is_overflow; /* the rarest groups together, which are not alike */
};

/* It borrows the table, which has the requests of both sides. */
struct sides {
	const struct edge_table *table;
	VEC(struct stratum) strata; /* the largest first */
	/* The attribute that told the sides apart, and so explains nothing; or NULL. */
	const struct symbol *key;
};

/* `chosen` has the side of each of the table's requests. */
struct sides sides_make(const struct edge_table *table, const enum side *chosen,
                        const struct symbol *key);
void sides_free(struct sides *sides);

static inline bool stratum_is_comparable(const struct stratum *stratum)
{
	return stratum->members[SIDE_BEFORE].count && stratum->members[SIDE_AFTER].count &&
	       !stratum->is_overflow;
}
