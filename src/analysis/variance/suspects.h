/* Localising: the sites that hold most of a cohort's variance.
 *
 * A site's share is Cov(its time on the critical path, latency) / Var(latency). That alone misleads
 * with parallel branches: when one branch turns slow, all its sites come onto the path together,
 * the healthy ones too. So the share is also taken of the time that the site took on whichever
 * branch it ran, which for a healthy site has nothing to do with latency, and the lesser counts. */
#pragma once

#include "analysis/edges/cohort.h"

#define SUSPECTS_MAX 32

struct suspect {
	struct contribution site;
	struct place place;
	double *critical_ns; /* per member, its time on the critical path */
	double *taken_ns;    /* the same, or where that is none, its time on a side branch */
	struct moments taken;
	double share;
	/* Its mean on the path in the slowest 5% and in the rest, and that gap's part of theirs. */
	double tail_ns, usual_ns, tail_share;
};

/* Works out the rest from the site and the times. */
void suspect_score(struct suspect *suspect, const struct cohort *cohort);
void suspect_free(struct suspect *suspect);

struct suspects {
	struct suspect items[SUSPECTS_MAX]; /* the largest share first */
	size_t count;
};

/* Measures the first few of `sites`, which the caller has ranked. */
struct suspects suspects_measure(const struct cohort *cohort, const contribution_list *sites,
                                 size_t limit);
void suspects_free(struct suspects *suspects);
