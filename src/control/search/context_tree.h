/* The search space of one request type: its calling-context tree. It knows what calls what and
 * which variables each call has, and nothing of times. A zeroed tree is empty and ready. */
#pragma once

#include "control/points.h"

#define NODE_NONE UINT32_MAX

struct context_node {
	struct frame frame;
	uint32_t point;
	uint32_t parent, first_child, next_sibling;
	point_set variables;
};

struct context_tree {
	VEC(struct context_node) nodes; /* a parent comes before its children */
	struct map index;
};

typedef VEC(uint32_t) node_list;

/* Merges a request that was recorded in full. Work that nobody waits for is left out. */
void context_tree_learn(struct context_tree *tree, struct points *points,
                        const struct trace *trace);
void context_tree_free(struct context_tree *tree);

/* The nodes of the stack's innermost operation whose contexts, seen through `view`, are at the
 * least edit distance from the stack. The caller frees the list. */
node_list context_tree_match(const struct context_tree *tree, const struct points *points,
                             const point_set *view, const struct frame *stack, size_t depth);
