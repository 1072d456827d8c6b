#include "trace/forest.h"

struct forest_node {
	struct span *span;
	struct forest_node *parent;
	struct forest_node *latest_child, *earlier_sibling;
	uint32_t climb; /* which climb towards a root came by first; 0 if none has */
	uint32_t index; /* in the finished trace */
};

static void resolve_parents(struct forest *forest, const struct records *records,
                            struct repairs *repairs)
{
	vec_reserve(&forest->nodes, records->spans.count);
	forest->nodes.count = records->spans.count;
	for (size_t i = 0; i < records->spans.count; i++) {
		struct span *span = records->spans.items[i];
		struct forest_node *node = &forest->nodes.items[i];
		*node = (struct forest_node){ .span = span };
		if (!span->parent_id)
			continue;

		uint32_t parent = map_get(&records->by_id, span->parent_id, 0);
		if (parent != MAP_MISSING) {
			node->parent = &forest->nodes.items[parent];
		} else {
			span->flags |= SPAN_ORPHAN;
			repairs_note(repairs, REPAIR_ORPHAN, span);
		}
	}
}

/* By start, then the longer first, then by id: the order of the input never matters. */
static int compare_nodes(const void *left, const void *right)
{
	const struct span *a = (*(struct forest_node *const *)left)->span;
	const struct span *b = (*(struct forest_node *const *)right)->span;
	if (a->start_ns != b->start_ns)
		return COMPARE(a->start_ns, b->start_ns);
	if (a->end_ns != b->end_ns)
		return COMPARE(b->end_ns, a->end_ns);
	return COMPARE(a->id, b->id);
}

/* The span that started first is the likeliest root. */
static void cut_cycle(struct forest_node *member, struct repairs *repairs)
{
	struct forest_node *earliest = member;
	for (struct forest_node *node = member->parent; node != member; node = node->parent) {
		if (compare_nodes(&node, &earliest) < 0)
			earliest = node;
	}
	earliest->parent = NULL;
	earliest->span->flags |= SPAN_ORPHAN;
	repairs_note(repairs, REPAIR_CYCLE, earliest->span);
}

static void cut_cycles(struct forest *forest, struct repairs *repairs)
{
	for (uint32_t climb = 1; climb <= forest->nodes.count; climb++) {
		struct forest_node *node = &forest->nodes.items[climb - 1];
		for (; node && !node->climb; node = node->parent)
			node->climb = climb;
		if (node && node->climb == climb)
			cut_cycle(node, repairs);
	}
}

/* Returns the latest of the roots, which are chained like siblings. */
static struct forest_node *link_siblings(struct forest *forest)
{
	forest->by_start.count = 0;
	vec_for_each(node, &forest->nodes)
		vec_push(&forest->by_start, node);
	vec_sort(&forest->by_start, compare_nodes);

	struct forest_node *latest_root = NULL;
	vec_for_each(item, &forest->by_start) {
		struct forest_node *node = *item;
		struct forest_node **latest =
			node->parent ? &node->parent->latest_child : &latest_root;
		node->earlier_sibling = *latest;
		*latest = node;
	}
	return latest_root;
}

static bool is_top_level(const struct span *root)
{
	return !(root->flags & (SPAN_ORPHAN | SPAN_UNTIMED));
}

/* A span that claims no parent, else the longest orphan. */
static struct forest_node *choose_main_root(struct forest_node *roots)
{
	struct forest_node *best = roots;
	for (struct forest_node *root = roots; root; root = root->earlier_sibling) {
		int order = COMPARE(is_top_level(root->span), is_top_level(best->span));
		if (!order)
			order = COMPARE(span_duration_ns(root->span), span_duration_ns(best->span));
		if (order >= 0)
			best = root;
	}
	return best;
}

/* One request can have several top-level spans, as when its client was not traced. Makes `holder` a
 * root that covers them, and returns how many there are. */
static size_t cover_top_level(struct forest_node *roots, const struct span *main,
                              struct span *holder)
{
	*holder = (struct span){
		.trace = main->trace,
		.start_ns = main->start_ns,
		.end_ns = main->end_ns,
		.name = SYMBOL("(request)"),
		.resource = main->resource,
		.parent = SPAN_NONE,
		.flags = SPAN_SYNTHETIC | (main->flags & SPAN_WIDE_ID),
		.status = main->status,
	};
	size_t count = 0;
	for (struct forest_node *root = roots; root; root = root->earlier_sibling) {
		if (!is_top_level(root->span))
			continue;
		holder->start_ns = MIN(holder->start_ns, root->span->start_ns);
		holder->end_ns = MAX(holder->end_ns, root->span->end_ns);
		count++;
	}
	return count;
}

/* Appends the subtrees of the stacked nodes to the trace. A root goes under `holder`. */
static void emit_stacked(struct forest *forest, uint32_t holder, struct trace *trace)
{
	while (forest->stack.count) {
		struct forest_node *node = forest->stack.items[--forest->stack.count];
		node->index = trace->span_count++;
		trace->spans[node->index] = *node->span;
		trace->spans[node->index].parent = node->parent ? node->parent->index : holder;
		for (struct forest_node *child = node->latest_child; child;
		     child = child->earlier_sibling)
			vec_push(&forest->stack, child);
	}
}

struct trace forest_build(struct forest *forest, const struct records *records, struct arena *arena,
                          struct repairs *repairs)
{
	resolve_parents(forest, records, repairs);
	cut_cycles(forest, repairs);
	struct forest_node *roots = link_siblings(forest);
	if (!roots)
		return (struct trace){ 0 };
	struct forest_node *main = choose_main_root(roots);

	struct span holder;
	bool needs_holder = cover_top_level(roots, main->span, &holder) > 1;
	struct trace trace = {
		.spans = ARENA_NEW(arena, struct span, forest->nodes.count + needs_holder),
	};
	if (needs_holder)
		trace.spans[trace.span_count++] = holder;

	for (struct forest_node *root = roots; root; root = root->earlier_sibling) {
		if (root == main || is_top_level(root->span))
			vec_push(&forest->stack, root);
	}
	emit_stacked(forest, needs_holder ? 0 : SPAN_NONE, &trace);
	for (struct forest_node *root = roots; root; root = root->earlier_sibling) {
		if (root != main && !is_top_level(root->span))
			vec_push(&forest->stack, root);
	}
	emit_stacked(forest, SPAN_NONE, &trace);
	trace_count_descendants(&trace);
	return trace;
}

void forest_free(struct forest *forest)
{
	vec_free(&forest->nodes);
	vec_free(&forest->by_start);
	vec_free(&forest->stack);
}
