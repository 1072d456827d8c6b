/* What happened before what, in one trace.
 *
 * a -> b holds if a is an ancestor of b; or if, under their nearest common ancestor, a's branch
 * ended before b's began, and every node on a's way up was waited for. The nodes are spans, and the
 * branches that the SDK forked: those stand between a span and its parent, from fork to join.
 *
 * A join takes effect in the spans that are open at its time, which need not be where the fork was.
 */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "trace/trace.h"

#define NODE_NONE UINT32_MAX

struct causal_node {
	const struct span *span; /* NULL for a branch */
	uint32_t parent;         /* an earlier node, or NODE_NONE */
	uint32_t awaiter;        /* the parent; for a branch joined after that ended, one above */
	uint32_t marks;          /* the span's own */
	uint32_t marks_within;   /* those too of all beneath it */
	int64_t start_ns, end_ns;
	bool has_start, has_end, is_awaited;
};

/* A node's begin, or the end of one that was waited for, as `parent` sees it. */
struct moment {
	uint32_t parent, node;
	int64_t time_ns;
	uint8_t phase; /* among moments of the same time */
	bool is_end;
};

/* A zeroed one is ready, and can be built again and again. */
struct causality {
	VEC(struct causal_node) nodes;
	VEC(struct moment) moments; /* of all but roots: by parent, then in order */
};

/* `marks` has a word for each span. Spans without a mark in or beneath them are left out. */
void causality_build(struct causality *causality, const struct trace *trace, const uint32_t *marks);
void causality_free(struct causality *causality);
