/* What a hub holds, for the files that make it up. Times are the server's Unix time. */
#pragma once

#include "fleet/board/state.h"
#include "fleet/hub/hub.h"
#include "fleet/hub/joiner.h"

struct member {
	uint64_t identity;
	int64_t heard_ns;
	struct node_call call; /* its latest, without the slices */
	struct buffer encoded_status;
	struct node_status status;
	uint64_t sequence; /* of the last dispatch that was taken in */

	/* Of its present plane. */
	uint64_t plane;
	VEC(uint32_t) points; /* from its numbers to the hub's */
	uint64_t revision, missed_advice;
	int64_t settled_ns, switched_ns;
	struct plane_usage usage;
	bool can_explore;
};

enum target_origin {
	TARGET_ASKED,   /* by the engineer */
	TARGET_FINDING, /* in another tracer's traces */
	TARGET_CALLED,  /* by a traced request on another host */
};

struct target_order {
	struct wanted_process process;
	const struct symbol *host; /* a pattern; NULL for all */
	uint32_t origin;           /* enum target_origin */
	int64_t until_ns;          /* 0 for good */
};

/* A finding in the stored traces, which nodes may be able to look into. */
struct tip {
	struct frame blamed;
	struct trace_id example;
};

typedef VEC(struct tip) tip_list;

struct hub {
	struct store *store;

	/* The stepping thread's own. */
	struct loop_options loop_options;
	struct loop *loop;
	point_list observed_points;
	struct joiner joiner;
	int64_t now_ns, published_ns;
	int64_t nodes_settled_ns, settled_ns; /* as the joiner, and the loop, were last told */
	uint64_t loop_revision;               /* that has the loop's last switches */
	uint64_t saved_changes;

	struct board board; /* its lock guards the rest too */
	VEC(struct member) members;
	delivery_list deliveries; /* not yet in the joiner */
	size_t held_spans;        /* in both */
	uint64_t refused_dispatches, unscreened_dispatches;
	struct plane_usage usage;

	VEC(struct target_order) targets;
	uint64_t generation;
	int64_t generation_ns;
	tip_list tips;

	struct report report; /* the loop's latest */
	bool accepts_probes;  /* the configuration ignores a point that is not always on */
};
