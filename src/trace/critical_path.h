/* The critical path: the chain of work that decided how long a request took.
 *
 * Children are clipped to their clipped parent. The walk goes back from the root's end; at each
 * point it enters the child that finished last at or before the cursor, and skips siblings that
 * end after it. Work that nobody waits for is never entered. The order of siblings is thus inferred
 * from timing alone, unless an oracle knows better. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

/* A stretch of one span's own time, between two consecutive points. It may be empty. */
struct segment {
	int64_t start_ns, duration_ns;
	uint32_t span;
	uint32_t after, before; /* the children that bound it; SPAN_NONE at the span's own ends */
	uint32_t branch;        /* 0 on the critical path, else the number of a side branch */
};

/* A span, clipped to its clipped parent. */
struct path_child {
	int64_t start_ns, end_ns;
	uint32_t span;
};

int path_child_compare(const void *left, const void *right); /* by their ends, for sorting */

/* Knows from other requests which sibling a span waits for. */
struct path_oracle {
	const void *context;
	/* Returns the index of the one that `later` waited for, among the `count` siblings that
	 * ended before it began. They are in order of their ends, so timing alone says the last. */
	size_t (*choose)(const void *context, const struct trace *trace, uint32_t later,
	                 const struct path_child *siblings, size_t count);
};

/* A zeroed path is ready, and can be reused from trace to trace. */
struct critical_path {
	bool stays_out_of_kernel;         /* kernel spans count as their parent's own time */
	const struct path_oracle *oracle; /* may be NULL */
	VEC(struct segment) segments;
	VEC(struct path_frame) frames;
	VEC(struct path_child) children;
	VEC(struct path_child) skipped;
};

/* Finds the path under `root`. Its segments are in order of time and add up to the root's duration.
 */
void critical_path_find(struct critical_path *path, const struct trace *trace, uint32_t root);

/* Then appends, for each branch that was waited for but finished early, that branch's own path. */
void critical_path_add_side_branches(struct critical_path *path, const struct trace *trace);

/* Whether a parent that ran from `start_ns` to `end_ns`, once clipped, waited for this child. */
bool critical_path_awaits(const struct span *span, int64_t start_ns, int64_t end_ns);

void critical_path_free(struct critical_path *path);
