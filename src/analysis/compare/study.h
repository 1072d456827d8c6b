/* What all steps of one comparison share. docs/compare.md has the method. */
#pragma once

#include "analysis/compare/sides.h"
#include "result/comparison.h"

/* Bounds the chance that any site seems slower when none is; and likewise any service, any call and
 * the whole. False alarms are rarer than that, as a finding needs a size too. */
#define STUDY_ALPHA 0.03

struct label {
	uint32_t stratum;
	enum side side; /* SIDE_NEITHER unless its stratum is comparable */
};

/* It borrows the sides. */
struct study {
	const struct sides *sides;
	const struct edge_table *table;
	struct min_change min_change;
	bool is_circular;
	struct label *labels;       /* per request of the table */
	double *median_ns;          /* per comparable stratum, over both sides */
	double weights[SIDE_COUNT]; /* of all requests */
	size_t counts[SIDE_COUNT];  /* of those in comparable strata */
};

struct study study_make(const struct sides *sides, const struct comparison *comparison);
void study_free(struct study *study);

/* The least slowdown that matters to a request that takes this long. */
double study_min_change_ns(const struct study *study, double latency_ns);

/* The level at which to test one of `count` things. Half of STUDY_ALPHA is shared out evenly, and
 * half by their `share` of both sides together, which says nothing of how the sides differ. */
double study_alpha(size_t count, double share);

static inline enum side side_other(enum side side)
{
	return side == SIDE_BEFORE ? SIDE_AFTER : SIDE_BEFORE;
}
