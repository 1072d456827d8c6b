/* A trace: the spans of one request, as a forest.
 *
 * Spans lie in depth-first order, so a span's subtree is the run that follows it, and walks need no
 * recursion. The request's root is spans[0]; any further roots are orphans. Parents, the order of
 * siblings in time, SPAN_ASYNC and links together make the request's DAG. */
#pragma once

#include "trace/span.h"

struct trace {
	struct span *spans;
	uint32_t span_count;
	/* A point switched on for one request in 2^k recorded this one if k <= sample_depth. */
	uint8_t sample_depth;
	double weight; /* the requests it stands for: one over its sampling rate */
};

/* `child` and `root` are indices into the trace's spans. */
#define span_for_each_child(child, trace, index)                                                   \
	for (uint32_t child = (index) + 1; /* NOLINT(bugprone-macro-parentheses) */                \
	     (child) <= (index) + (trace)->spans[index].descendants;                               \
	     (child) += (trace)->spans[child].descendants + 1)

#define trace_for_each_root(root, trace)                                                           \
	for (uint32_t root = 0; (root) < (trace)->span_count; /* NOLINT(bugprone-macro-*) */       \
	     (root) += (trace)->spans[root].descendants + 1)

struct id_text trace_text(const struct trace *trace); /* its id */

/* For sorting an array of traces by start, then by id. */
int trace_compare_starts(const void *left, const void *right);

/* Sets every span's `descendants` from the `parent` indices. */
void trace_count_descendants(struct trace *trace);

/* The span with all beneath it, as a request of its own. It borrows the original's values. */
struct trace trace_subtree(const struct trace *trace, uint32_t root, struct arena *arena);

/* Decides what a view keeps. `attribute` is NULL when the question is about the span itself. */
typedef bool trace_view_filter(void *context, const struct span *span,
                               const struct attribute *attribute);

/* The tree under spans[0] as it would have been recorded with fewer points on: the children of a
 * hidden span move up. The root always stays. The view borrows the original's values. */
struct trace trace_view(const struct trace *trace, trace_view_filter *keep, void *context,
                        struct arena *arena);

/* A copy in one block, released with free(), that owes nothing to the original. It has no extras.
 */
struct trace *trace_clone(const struct trace *trace);
