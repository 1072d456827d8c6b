/* A group: requests that are expected to take about as long as each other. */
#pragma once

#include "base/buffer.h"
#include "base/symbol.h"

#define HISTOGRAM_BINS 32
#define TIME_SINKS_MAX 5
#define GROUP_NONE UINT32_MAX

/* An operation: the spans of one name in one service. */
struct frame {
	const struct symbol *service, *name;
};

static inline bool frame_equals(struct frame a, struct frame b)
{
	return a.service == b.service && a.name == b.name;
}

void frame_describe(struct buffer *out, struct frame frame); /* appends "mysql's SQL SELECT" */

/* Where time is spent: in an operation itself, or, with a callee, on the link between the two. */
struct place {
	struct frame operation;
	struct frame callee; /* NULL names unless this is a link */
};

static inline bool place_equals(struct place a, struct place b)
{
	return frame_equals(a.operation, b.operation) && frame_equals(a.callee, b.callee);
}

/* The callee of a link, or else the operation. */
static inline struct frame place_far_end(struct place place)
{
	return place.callee.name ? place.callee : place.operation;
}

/* Appends "mysql's SQL SELECT", or "the link from frontend to mysql's SQL SELECT". */
void place_describe(struct buffer *out, struct place place);

struct latency_summary {
	uint64_t count;
	double weight; /* the requests that they stand for, before sampling */
	double mean_ns, cov;
	double min_ns, p50_ns, p99_ns, max_ns;
	double histogram[HISTOGRAM_BINS]; /* weights, in equal ratios from min_ns to max_ns */
};

struct time_sink {
	struct place place;
	double mean_ns; /* on the critical path */
	double calls;   /* per request */
	double variance_share;
};

/* Groups form a tree: a request type, then the services on its path or a variable's bins. */
struct group {
	const struct symbol *name;
	uint32_t parent; /* an index into the same list, or GROUP_NONE */
	uint64_t errors;
	struct latency_summary latency;
	struct time_sink sinks[TIME_SINKS_MAX]; /* largest first */
	size_t sink_count;
};
