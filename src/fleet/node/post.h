/* A node's plane while it traces: it carries out the orders, and passes on what it observes. */
#pragma once

#include "fleet/node/obeying.h"
#include "fleet/node/uplink.h"

/* A zeroed one, with the first two set, is ready and traces nothing. It must stay in place. */
struct post {
	const struct node_options *options;
	struct uplink *uplink;
	struct live_plane *live; /* NULL while it traces nothing */
	uint64_t plane;
	struct warnings warnings;

	struct obedience obedience;
	uint64_t revision; /* of the orders last carried out */
	struct live_queries queries;
	VEC(struct buffer) tallies; /* since the last dispatch */
};

int post_enter(struct post *post, pid_t pid, struct error *err);
/* Observes for about 100 ms. The post is closed afterwards if no process is left. */
void post_serve(struct post *post, const struct orders *orders);
void post_close(struct post *post, const struct orders *orders); /* restores all code */
