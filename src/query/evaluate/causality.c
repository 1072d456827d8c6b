#include "query/evaluate/causality.h"

/* How many nested spans, all open at a join, are told of it. This bounds the memory for a join. */
#define JOIN_DEPTH_MAX 256

/* At one time, what took time ends first and begins last. Instants lie between, in their order. */
enum phase {
	PHASE_END,
	PHASE_INSTANT,
	PHASE_BEGIN,
};

static const struct attribute *branch_of(const struct span_event *event, const char *name)
{
	if (strcmp(event->name, name) != 0)
		return NULL;
	return attributes_find(event->attributes, BRANCH_KEY);
}

/* Returns the branch's node. `branches` finds it by its parent and its number. */
static uint32_t enter_branch(struct causality *causality, struct map *branches, uint32_t parent,
                             const struct span *span, const struct span_event *fork)
{
	uint64_t branch = attribute_hash(branch_of(fork, FORK_EVENT));
	uint32_t index = map_get_or_add(branches, parent, branch, causality->nodes.count);
	if (index == causality->nodes.count) {
		struct causal_node node = { .parent = parent, .has_start = true };
		node.start_ns = node.end_ns = fork->time_ns + span->shift_ns;
		vec_push(&causality->nodes, node);
	}

	struct causal_node *node = &causality->nodes.items[index];
	for (uint32_t i = 0; i < span->extras->event_count && !node->has_end; i++) {
		const struct span_event *event = &span->extras->events[i];
		const struct attribute *joined = branch_of(event, JOIN_EVENT);
		if (joined && attribute_hash(joined) == branch) {
			node->end_ns = MAX(node->start_ns, event->time_ns + span->shift_ns);
			node->has_end = node->is_awaited = true;
		}
	}
	return index;
}

static uint32_t add_span(struct causality *causality, struct map *branches, uint32_t parent,
                         const struct span *span, uint32_t marks)
{
	struct causal_node node = {
		.span = span,
		.parent = parent,
		.marks = marks,
		.start_ns = span->start_ns,
		.end_ns = span->end_ns,
		.has_start = !(span->flags & SPAN_UNTIMED),
		.has_end = !(span->flags & (SPAN_UNTIMED | SPAN_UNFINISHED)),
		.is_awaited = !(span->flags & SPAN_ASYNC),
	};
	for (uint32_t i = 0; span->extras && i < span->extras->event_count; i++) {
		const struct span_event *event = &span->extras->events[i];
		if (branch_of(event, FORK_EVENT)) {
			node.parent = enter_branch(causality, branches, node.parent, span, event);
			node.is_awaited = true; /* by its branch, which speaks for it */
		}
	}
	vec_push(&causality->nodes, node);
	return causality->nodes.count - 1;
}

static void add_nodes(struct causality *causality, const struct trace *trace, const uint32_t *marks)
{
	struct map branches = { 0 };
	uint32_t *nodes = NEW(uint32_t, trace->span_count); /* of each span */
	for (uint32_t i = 0, marked = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		while (marked < trace->span_count && (marked < i || !marks[marked]))
			marked++;
		uint32_t parent = span->parent == SPAN_NONE ? NODE_NONE : nodes[span->parent];
		if (marked <= i + span->descendants)
			nodes[i] = add_span(causality, &branches, parent, span, marks[i]);
	}
	free(nodes);
	map_free(&branches);
}

/* Whether it runs in the strand of its parent, or is taken back into that. */
static bool returns_to_parent(const struct causal_node *node)
{
	return node->is_awaited && node->has_end && node->parent != NODE_NONE &&
	       !(node->span && node->span->flags & SPAN_REMOTE);
}

static void find_awaiter(struct causality *causality, struct causal_node *node)
{
	node->awaiter = node->parent;
	while (!node->span && node->is_awaited) {
		const struct causal_node *above = &causality->nodes.items[node->awaiter];
		if (!above->has_end || above->end_ns >= node->end_ns)
			return;
		node->is_awaited = returns_to_parent(above);
		node->awaiter = above->parent;
	}
}

static void add_moments(struct causality *causality, uint32_t index)
{
	const struct causal_node *node = &causality->nodes.items[index];
	bool is_instant = node->has_end && node->start_ns == node->end_ns;
	int64_t start_ns = node->has_start ? node->start_ns : INT64_MIN;
	vec_push(&causality->moments,
	         (struct moment){ node->parent, index, start_ns,
	                          is_instant ? PHASE_INSTANT : PHASE_BEGIN, false });
	if (node->is_awaited && node->has_end)
		vec_push(&causality->moments,
		         (struct moment){ node->awaiter, index, node->end_ns,
		                          is_instant ? PHASE_INSTANT : PHASE_END, true });
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left;
	const struct moment *b = right;
	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	if (a->phase != b->phase)
		return COMPARE(a->phase, b->phase);
	return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(a->is_end, b->is_end);
}

/* The child that is open at a moment of its parent, among those with these begins; or NODE_NONE. */
static uint32_t open_child(const struct causality *causality, const struct moment *begins,
                           size_t count, const struct moment *moment)
{
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct moment *begin = &begins[middle];
		if (begin->parent != moment->parent ? begin->parent < moment->parent
		                                    : begin->time_ns < moment->time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || begins[low - 1].parent != moment->parent)
		return NODE_NONE;
	uint32_t child = begins[low - 1].node;
	return causality->nodes.items[child].end_ns > moment->time_ns ? child : NODE_NONE;
}

/* A span that began between a fork and its join may hold that join, and what comes after it. */
static void pass_joins_inwards(struct causality *causality)
{
	VEC(struct moment) begins = { 0 };
	vec_for_each(moment, &causality->moments) {
		const struct causal_node *node = &causality->nodes.items[moment->node];
		if (!moment->is_end && node->span && returns_to_parent(node))
			vec_push(&begins, *moment);
	}

	size_t count = causality->moments.count;
	for (size_t i = 0; i < count; i++) {
		struct moment join = causality->moments.items[i];
		if (!join.is_end || causality->nodes.items[join.node].span)
			continue;
		for (int depth = 0; depth < JOIN_DEPTH_MAX; depth++) {
			join.parent = open_child(causality, begins.items, begins.count, &join);
			if (join.parent == NODE_NONE)
				break;
			vec_push(&causality->moments, join);
		}
	}
	if (causality->moments.count > count)
		vec_sort(&causality->moments, compare_moments);
	vec_free(&begins);
}

void causality_build(struct causality *causality, const struct trace *trace, const uint32_t *marks)
{
	causality->nodes.count = causality->moments.count = 0;
	add_nodes(causality, trace, marks);
	bool has_joins = false;
	for (uint32_t i = causality->nodes.count; i-- > 0;) {
		struct causal_node *node = &causality->nodes.items[i];
		node->marks_within |= node->marks;
		if (node->parent == NODE_NONE)
			continue;
		causality->nodes.items[node->parent].marks_within |= node->marks_within;
		find_awaiter(causality, node);
		add_moments(causality, i);
		has_joins |= !node->span && node->is_awaited;
	}
	vec_sort(&causality->moments, compare_moments);
	if (has_joins)
		pass_joins_inwards(causality);
}

void causality_free(struct causality *causality)
{
	vec_free(&causality->nodes);
	vec_free(&causality->moments);
}
