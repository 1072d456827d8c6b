/* Nearest neighbours by Manhattan distance, among a bounded set of references. */
#pragma once

#include "analysis/anomalies/flows.h"
#include "result/anomaly.h"

struct reference {
	const struct flow *flow;
	double weight;   /* the flows that it stands for */
	double distance; /* from the flow that was last looked up */
};

typedef VEC(struct reference) reference_list;

/* The k-th nearest reference, or the nearest known-good one if that is nearer. `alike` other flows
 * are known to equal this one, and are not in the list. The result has no flow if there are too few
 * references. It reorders the list. */
struct reference neighbour_find(reference_list *references, const struct flow *flow,
                                enum anomaly_profile profile, size_t k, size_t alike);
