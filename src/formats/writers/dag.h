/* A trace as a graph of what came after what, in a number of edges linear in its spans.
 *
 * The points are the starts and ends of spans. A span's start leads to its first children (a fork),
 * a child's end to the next sibling to start, and the last children to the span's end (a join). */
#pragma once

#include "trace/critical_path.h"

enum dag_edge_kind {
	DAG_CRITICAL, /* a segment of the critical path */
	DAG_AWAITED,
	DAG_ASYNC, /* to work that nobody waits for, and so nobody joins */
};

struct dag_point {
	uint32_t span;
	bool is_end;
};

struct dag_edge {
	struct dag_point from, to;
	enum dag_edge_kind kind;
	int64_t duration_ns; /* of a critical edge */
};

/* A zeroed one is ready, and can be reused from trace to trace. */
struct dag {
	VEC(struct dag_edge) edges;
	VEC(bool) is_critical; /* per span */
	struct critical_path path;
	VEC(struct dag_boundary) boundaries;
	VEC(uint32_t) unjoined;
};

void dag_build(struct dag *dag, const struct trace *trace);
void dag_free(struct dag *dag);
