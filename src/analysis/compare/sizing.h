/* How much slower one side of a series is. Both estimates are at the slower side's mix of strata
 * and number of calls, and neither can be moved by a freak request or two. */
#pragma once

#include "analysis/compare/series.h"

struct size {
	uint32_t stratum;         /* the one that has the most of it */
	double usual_ns, slow_ns; /* per request on the critical path: the other side, and this */
	double usual_call_ns, slow_call_ns; /* per call, on any branch */
	double calls;
	double impact_ns;         /* what the requests lose by it, on average */
	double hit_share, hit_ns; /* the part of them that do, and what each loses */
	double latency_ns; /* theirs on the other side: the geometric mean, which is typical */
	double gap_ns;     /* between the two sides' mean latencies */
	double stake_ns;   /* the impact, spread over all requests of the side */
};

/* As a change in all requests: the difference of the means. */
struct size size_of_shift(const struct series *series, enum side slower);

/* As a change in some: the slowest part of this side against the same part of the other, for the
 * part that sets them furthest apart. */
struct size size_of_tail(const struct series *series, enum side slower, const struct size *shift);

/* Keeps only so much of the impact. */
void size_limit(struct size *size, double impact_ns);
