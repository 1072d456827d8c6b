#include "control/search/surroundings.h"

struct walk {
	const struct context_tree *tree;
	struct points *points;
	const point_set *view;
	bool passes_visible; /* a spread place includes all its calls, and so all that they hide */
};

struct visit {
	uint32_t node, level;
};

static void add_switchable(point_set *set, const struct walk *walk, uint32_t point)
{
	if (point != POINT_NONE && point_is_switchable(&walk->points->all.items[point]))
		point_set_add(set, point);
}

static void add_operation(point_set *set, const struct walk *walk, struct frame frame)
{
	add_switchable(set, walk, points_find_operation(walk->points, frame));
}

static int compare_levels(const void *left, const void *right)
{
	const struct hidden_point *a = left;
	const struct hidden_point *b = right;
	return a->level != b->level ? COMPARE(a->level, b->level) : COMPARE(a->point, b->point);
}

/* Goes down from `tops` as far as the next visible calls. A banned point is no level. */
static void walk_down(const struct walk *walk, const node_list *tops, hidden_list *hidden,
                      node_list *visible)
{
	VEC(struct visit) queue = { 0 };
	vec_for_each(top, tops)
		vec_push(&queue, (struct visit){ *top, 0 });
	for (size_t i = 0; i < queue.count; i++) {
		struct visit visit = queue.items[i];
		const struct context_node *nodes = walk->tree->nodes.items;
		for (uint32_t child = nodes[visit.node].first_child; child != NODE_NONE;
		     child = nodes[child].next_sibling) {
			uint32_t point = nodes[child].point;
			if (points_is_visible(walk->points, walk->view, point)) {
				vec_push(visible, child);
				if (walk->passes_visible)
					vec_push(&queue, (struct visit){ child, visit.level });
				continue;
			}
			bool banned = walk->points->all.items[point].banned;
			if (!banned)
				vec_push(hidden, (struct hidden_point){ point, visit.level + 1 });
			vec_push(&queue, (struct visit){ child, visit.level + !banned });
		}
	}
	vec_sort(hidden, compare_levels);
	vec_free(&queue);
}

/* A client span may have many callees; a link's time is that around one of them alone. */
static void look_beneath(struct surroundings *out, const struct walk *walk,
                         const struct finding *finding, const node_list *nodes, node_list *visible)
{
	walk_down(walk, nodes, &out->hidden, visible);
	if (finding->place.callee.name)
		out->hidden.count = 0;
	vec_for_each(node, visible)
		add_switchable(&out->bounds, walk, walk->tree->nodes.items[*node].point);

	for (size_t i = 0; i < finding->companion_count; i++) {
		const struct place *place = &finding->companions[i].place;
		if (place->callee.name)
			continue;
		node_list tops = context_tree_match(walk->tree, walk->points, walk->view,
		                                    &place->operation, 1);
		node_list ignored = { 0 };
		walk_down(walk, &tops, &out->companion_hidden, &ignored);
		vec_free(&tops);
		vec_free(&ignored);
	}
}

static void add_with_variables(point_set *set, const struct walk *walk, uint32_t index)
{
	const struct context_node *node = &walk->tree->nodes.items[index];
	add_switchable(set, walk, node->point);
	vec_for_each(variable, &node->variables)
		add_switchable(set, walk, *variable);
}

static void list_explaining(point_set *set, const struct walk *walk, const struct finding *finding,
                            const node_list *nodes, const node_list *visible)
{
	vec_for_each(start, nodes) {
		for (uint32_t node = *start; node != NODE_NONE;
		     node = walk->tree->nodes.items[node].parent)
			add_with_variables(set, walk, node);
	}
	vec_for_each(node, visible) {
		struct frame frame = walk->tree->nodes.items[*node].frame;
		if (frame_equals(frame, finding->after) || frame_equals(frame, finding->before) ||
		    frame_equals(frame, finding->place.callee))
			add_with_variables(set, walk, *node);
	}
}

static void list_shown(point_set *set, const struct walk *walk, const struct finding *finding)
{
	for (size_t i = 0; i < finding->stack_count; i++)
		add_operation(set, walk, finding->stack[i]);
	add_operation(set, walk, finding->place.callee);
	add_operation(set, walk, finding->after);
	add_operation(set, walk, finding->before);
	for (size_t i = 0; i < finding->companion_count; i++) {
		add_operation(set, walk, finding->companions[i].place.operation);
		add_operation(set, walk, finding->companions[i].place.callee);
	}
	for (size_t i = 0; i < finding->variable_count; i++) {
		const struct variable *variable = &finding->variables[i];
		add_operation(set, walk, variable->owner);
		if (variable->source == VARIABLE_ATTRIBUTE)
			add_switchable(set, walk,
			               points_find_variable(walk->points, variable->owner.service,
			                                    variable->name));
	}
}

struct surroundings surroundings_of(const struct finding *finding, const struct context_tree *tree,
                                    struct points *points, const point_set *view)
{
	struct walk walk = { tree, points, view, .passes_visible = finding->is_spread };
	struct surroundings surroundings = { 0 };
	/* A link's stack may go on into the callee. */
	size_t depth = finding->stack_count;
	depth -= !frame_equals(finding->stack[depth - 1], finding->place.operation);
	node_list nodes = context_tree_match(tree, points, view, finding->stack, depth);
	node_list visible = { 0 };

	look_beneath(&surroundings, &walk, finding, &nodes, &visible);
	list_explaining(&surroundings.explaining, &walk, finding, &nodes, &visible);
	list_shown(&surroundings.shown, &walk, finding);
	vec_free(&nodes);
	vec_free(&visible);
	return surroundings;
}

void surroundings_free(struct surroundings *surroundings)
{
	vec_free(&surroundings->hidden);
	vec_free(&surroundings->companion_hidden);
	vec_free(&surroundings->shown);
	vec_free(&surroundings->bounds);
	vec_free(&surroundings->explaining);
}
