#include "control/search/context_tree.h"

#include "base/edit_distance.h"

#define NODES_MAX 100000
#define FRAMES_COMPARED_MAX 32 /* the innermost */

static uint32_t find_node(struct context_tree *tree, struct points *points, uint32_t parent,
                          const struct span *span)
{
	struct context_node node = {
		.frame = { span->resource->service, naming_operation(&points->naming, span) },
		.point = points_find_source(points, span, NULL),
		.parent = parent,
		.first_child = NODE_NONE,
		.next_sibling =
			parent == NODE_NONE ? NODE_NONE : tree->nodes.items[parent].first_child,
	};
	uint64_t key =
		hash_pair(hash_pair(node.frame.service->hash, node.frame.name->hash), node.point);
	uint32_t index = map_get(&tree->index, parent, key);
	if (index != MAP_MISSING)
		return index;
	if (tree->nodes.count == NODES_MAX)
		return NODE_NONE;

	index = tree->nodes.count;
	map_set(&tree->index, parent, key, index);
	vec_push(&tree->nodes, node);
	if (parent != NODE_NONE)
		tree->nodes.items[parent].first_child = index;
	return index;
}

void context_tree_learn(struct context_tree *tree, struct points *points, const struct trace *trace)
{
	uint32_t count = trace->spans[0].descendants + 1;
	uint32_t *nodes = NEW(uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		const struct span *span = &trace->spans[i];
		bool is_awaited = !i || !(span->flags & (SPAN_ASYNC | SPAN_KERNEL));
		uint32_t parent = i ? nodes[span->parent] : NODE_NONE;
		nodes[i] = is_awaited ? find_node(tree, points, parent, span) : NODE_NONE;
		if (nodes[i] == NODE_NONE) {
			i += span->descendants;
			continue;
		}
		for (uint32_t k = 0; k < span->attributes.count; k++)
			point_set_add(&tree->nodes.items[nodes[i]].variables,
			              points_find_source(points, span, &span->attributes.items[k]));
	}
	free(nodes);
}

void context_tree_free(struct context_tree *tree)
{
	vec_for_each(node, &tree->nodes)
		vec_free(&node->variables);
	vec_free(&tree->nodes);
	map_free(&tree->index);
}

static size_t distance_from(const struct context_tree *tree, const struct points *points,
                            const point_set *view, uint32_t node, const struct frame *stack,
                            size_t depth)
{
	struct frame context[FRAMES_COMPARED_MAX];
	size_t first = FRAMES_COMPARED_MAX;
	for (; node != NODE_NONE && first; node = tree->nodes.items[node].parent) {
		if (points_is_visible(points, view, tree->nodes.items[node].point))
			context[--first] = tree->nodes.items[node].frame;
	}
	size_t compared = MIN(depth, FRAMES_COMPARED_MAX);
	return edit_distance(context + first, FRAMES_COMPARED_MAX - first, stack + depth - compared,
	                     compared, sizeof(*stack));
}

node_list context_tree_match(const struct context_tree *tree, const struct points *points,
                             const point_set *view, const struct frame *stack, size_t depth)
{
	node_list best = { 0 };
	size_t least = SIZE_MAX;
	for (uint32_t node = 0; depth && node < tree->nodes.count; node++) {
		if (!frame_equals(tree->nodes.items[node].frame, stack[depth - 1]))
			continue;
		size_t distance = distance_from(tree, points, view, node, stack, depth);
		if (distance < least) {
			least = distance;
			best.count = 0;
		}
		if (distance == least)
			vec_push(&best, node);
	}
	return best;
}
