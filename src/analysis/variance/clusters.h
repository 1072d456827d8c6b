/* One cause often slows several sites: a slow host all that runs on it, a bad network every link of
 * a service. A cluster is the suspects that are taken to have one cause, and whom to blame. */
#pragma once

#include "analysis/variance/suspects.h"

struct cluster {
	const struct suspect *leader; /* the one with the largest share */
	struct frame blamed;
	double share;       /* the leader's; for links, that of all the blamed service's */
	double joint_share; /* of all members */
	bool members[SUSPECTS_MAX];
	double correlations[SUSPECTS_MAX]; /* of each suspect with the leader */
};

/* Gathers, from the suspects after `leader` that are not yet `taken`, those that go with it. */
struct cluster cluster_around(const struct cohort *cohort, const struct suspects *suspects,
                              size_t leader, const bool *taken);
