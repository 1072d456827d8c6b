/* A node's plane while it traces: it carries out the orders, and passes on what it observes. */
#pragma once

#include "fleet/node/uplink.h"
#include "node/live_plane.h"
#include "node/queries/live_queries.h"

/* A zeroed one, with the first two set, is ready and traces nothing. It must stay in place. */
struct post {
	const struct node_options *options;
	struct uplink *uplink;
	struct live_plane *live; /* NULL while it traces nothing */
	uint64_t plane;
	struct warnings warnings;

	VEC(uint8_t) gates; /* per point, as last applied */
	struct map sought;  /* a set of the functions that were looked for by name */
	uint64_t revision, last_caller;
	struct live_queries queries;
	uint64_t queries_hash;
	VEC(struct buffer) tallies; /* since the last dispatch */
};

int post_enter(struct post *post, pid_t pid, struct error *err);
/* Observes for about 100 ms. The post is closed afterwards if no process is left. */
void post_serve(struct post *post, const struct orders *orders);
void post_close(struct post *post, const struct orders *orders); /* restores all code */
