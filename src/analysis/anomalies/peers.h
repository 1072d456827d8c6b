/* The flows of one request type, which are compared with each other, and how common each call
 * path is among them. They borrow from their table. */
#pragma once

#include "analysis/anomalies/flows.h"

#define NEIGHBOURS_MIN 3

typedef VEC(const struct flow *) flow_list;

/* The flows that took a call path. */
struct tally {
	uint32_t flows, good;
	uint32_t unfinished, good_unfinished;
	uint32_t left_running; /* it was unfinished, though the request had ended */
};

struct peers {
	const struct flow_table *table;
	const struct symbol *type;
	flow_list flows, good;
	size_t k; /* a flow with this many others like it is ordinary */
	VEC(struct tally) tallies;
	struct map tally_index;
};

typedef VEC(struct peers) peers_list;

peers_list peers_by_type(const struct flow_table *table); /* the largest first */
void peers_list_free(peers_list *list);

/* For PATH_NONE, the caller of every root, it counts all flows. */
struct tally peers_tally(const struct peers *peers, uint32_t path);
/* Whether a flow has a k-th neighbour or a known-good one. */
bool peers_are_comparable(const struct peers *peers);
/* Of one value per flow, the highest once the top `part` of them, and at least k, are set aside. */
double peers_ordinary(const struct peers *peers, const double *values, double part);
