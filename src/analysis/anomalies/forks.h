/* Where the coverage of two flows parts, and how surprising that is. */
#pragma once

#include "analysis/anomalies/neighbours.h"
#include "analysis/anomalies/peers.h"

/* A call that only one of two flows made, from a caller that both reached. */
struct fork {
	uint32_t path;
	bool is_missing;   /* it is the neighbour that made it */
	uint32_t position; /* the span of the flow at which it was, or would have been, made */
	size_t alike;      /* the flows that went the same way, this one included */
	double surprise;   /* 0 for everyday variety; else from 1 up, in bits */
};

typedef VEC(struct fork) fork_list;

/* The surprising ones first, and then the earliest. `copies` flows have this one's
 * coverage. The caller frees the list. */
fork_list forks_between(const struct peers *peers, const struct flow *flow, size_t copies,
                        struct reference neighbour);
