/* The second step of assembly: from one trace's spans to their depth-first order. */
#pragma once

#include "trace/records.h"
#include "trace/trace.h"

/* Scratch space. A zeroed one is ready, and can be reused from trace to trace. */
struct forest {
	VEC(struct forest_node) nodes;
	VEC(struct forest_node *) by_start;
	VEC(struct forest_node *) stack;
};

/* Resolves parents, cuts cycles, chooses the request's root, and copies the spans into `arena`. */
struct trace forest_build(struct forest *forest, const struct records *records, struct arena *arena,
                          struct repairs *repairs);
void forest_free(struct forest *forest);
