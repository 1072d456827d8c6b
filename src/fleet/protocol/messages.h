/* What a node and its server say to each other. The node posts a call several times a second, and
 * the answer is its orders: all that is wanted of it, and not what has changed. So either side may
 * restart, and any call may be lost or repeated. */
#pragma once

#include "control/plane.h"
#include "fleet/protocol/codec.h"

#define FLEET_VERSION 1
#define FLEET_CALL_PATH "/api/v1/nodes/calls"
#define FLEET_CALL_BYTES_MAX ((size_t)32 << 20)

struct blob {
	struct slice bytes;
};

typedef VEC(struct blob) blob_list;

/* A point as all hosts know it. */
struct named_point {
	uint32_t kind; /* enum point_kind */
	const struct symbol *service, *name;
	uint32_t sample_shift;
};

typedef VEC(struct named_point) named_point_list;

/* These two have the numbers of the node's own plane. */
struct listed_point {
	uint32_t index;
	struct point point;
};

struct point_number {
	uint32_t index;
};

struct stack_sighting {
	struct trace_id trace; /* zero for what `caller` calls */
	uint32_t caller;
	VEC(struct point_number) points;
};

/* One observation of a node's plane. Its times are those of its spans. */
struct dispatch {
	uint64_t sequence; /* counts up for as long as the node runs */
	uint64_t plane;    /* random, and new whenever the node starts to trace again */
	uint64_t revision; /* of the orders whose points were on */
	int64_t epoch_ns;  /* when the node's CLOCK_MONOTONIC was 0 */
	int64_t settled_ns, switched_ns;
	struct plane_usage usage;
	bool can_explore;
	VEC(struct listed_point) points; /* those that the server lacks, or that have changed */
	VEC(struct stack_sighting) sightings;
	struct slice spans; /* OTLP */
	blob_list tallies;
	uint64_t missed_advice; /* so far */
	struct slice privacy;   /* the flags that all of it has passed; see trace/privacy.h */
};

struct named_process {
	uint32_t pid;
	const struct symbol *service;
};

struct node_status {
	const struct symbol *host;
	blob_list addresses, allowed, warnings; /* all text */
	VEC(struct named_process) processes;    /* that it traces */
	int64_t longest_pause_ns;
	uint64_t kernel_events, kernel_events_lost;
};

struct node_call {
	uint32_t version;
	uint64_t identity; /* random, for as long as the node runs */
	struct slice status;
	blob_list dispatches;
	uint64_t dropped_dispatches;
	/* As its last calls have shown. */
	int64_t monotonic_to_server_ns, clock_offset_ns, round_trip_ns;
};

/* The processes of this name or service; or else those that listen on this port. */
struct wanted_process {
	const struct symbol *name;
	uint32_t port;
};

struct wanted_query {
	uint32_t id, slot;
	struct slice text;
};

struct wanted_callees {
	uint64_t number; /* counts up, so that each is read once */
	const struct symbol *service, *name;
};

struct orders {
	int64_t received_ns, answered_ns; /* by the server's clock */
	uint64_t plane;
	uint32_t points_known; /* of that plane */
	uint64_t generation;   /* when it changes, the node leaves all processes first */
	VEC(struct wanted_process) processes;
	uint64_t revision; /* of `enabled` */
	named_point_list enabled;
	int64_t scout_after_ns;
	VEC(struct wanted_callees) callers;
	VEC(struct wanted_query) queries;
	struct slice privacy; /* flags, which the node adds to its own */
};

extern const struct layout named_point_layout, dispatch_layout, node_status_layout,
	node_call_layout, orders_layout;

/* Whether it has all that a point must have. */
static inline bool named_point_is_whole(struct named_point point)
{
	return point.service && point.name && point.kind <= POINT_KERNEL;
}

uint64_t fleet_random(void); /* never 0 */
