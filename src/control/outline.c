#include "control/outline.h"

#define TREES_MAX 50
#define CONTEXTS_EACH_MAX 1000
#define CONTEXTS_MAX 3000
#define REQUESTS_GLANCED_AT 8

static enum point_setting setting_of(const struct point_state *state)
{
	if (state->point.skeleton)
		return SETTING_SKELETON;
	if (state->banned)
		return state->is_ruled_out ? SETTING_BANNED : SETTING_WITHDRAWN;
	if (state->fixed)
		return SETTING_PINNED;
	return state->on ? SETTING_ON : SETTING_OFF;
}

struct outliner {
	const struct points *points;
	const struct context_tree *tree;
	struct type_tree *out;
	uint32_t *places; /* per node: its index among the contexts, plus one; or 0 */
	size_t room;
};

static void add_point(struct outliner *outliner, uint32_t point, uint32_t parent)
{
	const struct point_state *state = &outliner->points->all.items[point];
	vec_push(&outliner->out->contexts,
	         (struct context_point){ point_name_of(&state->point), parent, setting_of(state),
	                                 state->sample_shift });
}

static void add_node(struct outliner *outliner, uint32_t index)
{
	const struct context_node *node = &outliner->tree->nodes.items[index];
	struct type_tree *out = outliner->out;
	bool is_root = node->parent == NODE_NONE;
	if (outliner->places[index] || out->contexts.count >= outliner->room ||
	    (!is_root && !outliner->places[node->parent]))
		return;
	uint32_t parent = is_root ? CONTEXT_NONE : outliner->places[node->parent] - 1;
	if (node->point == POINT_NONE)
		vec_push(&out->contexts,
		         (struct context_point){ { node->frame.service, .name = node->frame.name },
		                                 .parent = parent });
	else
		add_point(outliner, node->point, parent);
	outliner->places[index] = out->contexts.count;
	vec_for_each(variable, &node->variables) {
		if (*variable != POINT_NONE && out->contexts.count < outliner->room)
			add_point(outliner, *variable, outliner->places[index] - 1);
	}
}

/* Per node: whether its point is on, or that of one beneath it. The caller frees it. */
static bool *find_ways_to_enabled(const struct outliner *outliner)
{
	const struct context_tree *tree = outliner->tree;
	bool *leads = NEW(bool, tree->nodes.count);
	for (size_t i = tree->nodes.count; i-- > 0;) {
		const struct context_node *node = &tree->nodes.items[i];
		leads[i] |=
			node->point != POINT_NONE && outliner->points->all.items[node->point].on;
		if (leads[i] && node->parent != NODE_NONE)
			leads[node->parent] = true;
	}
	return leads;
}

static size_t count_contexts(const struct context_tree *tree)
{
	size_t count = tree->nodes.count;
	vec_for_each(node, &tree->nodes) {
		vec_for_each(variable, &node->variables)
			count += *variable != POINT_NONE;
	}
	return count;
}

/* If not all fit, what is on comes first. */
static void outline(const struct points *points, const struct context_tree *tree, size_t room,
                    struct type_tree *out)
{
	struct outliner outliner = { points, tree, out, NEW(uint32_t, tree->nodes.count), room };
	size_t total = count_contexts(tree);
	bool *leads = find_ways_to_enabled(&outliner);
	for (uint32_t i = 0; total > room && i < tree->nodes.count; i++) {
		if (leads[i])
			add_node(&outliner, i);
	}
	for (uint32_t i = 0; i < tree->nodes.count; i++)
		add_node(&outliner, i);
	out->omitted = total - out->contexts.count;
	free(leads);
	free(outliner.places);
}

static struct type_tree outline_type(struct scene *scene, const struct investigation *investigation,
                                     size_t room)
{
	struct type_tree out = {
		.group = investigation->type,
		.is_searching = investigation->phase != PHASE_WATCHING,
		.is_surveyed = investigation->tree.nodes.count > 0,
	};
	const struct window *window = &investigation->window;
	struct context_tree glance = { 0 };
	for (size_t i = 0; !out.is_surveyed && i < MIN(window->traces.count, REQUESTS_GLANCED_AT);
	     i++)
		context_tree_learn(&glance, &scene->points,
		                   window->traces.items[window->traces.count - 1 - i]);
	outline(&scene->points, out.is_surveyed ? &investigation->tree : &glance, room, &out);
	context_tree_free(&glance);
	return out;
}

static int interest_of(const struct investigation *investigation)
{
	return 4 * !!investigation->held.count + 2 * (investigation->phase != PHASE_WATCHING) +
	       !!investigation->tree.nodes.count;
}

static int compare_interests(const void *left, const void *right)
{
	const struct investigation *a = *(struct investigation *const *)left;
	const struct investigation *b = *(struct investigation *const *)right;
	return COMPARE(interest_of(b), interest_of(a)) ?: strcmp(a->type->text, b->type->text);
}

struct search_space outline_search_space(struct scene *scene)
{
	VEC(struct investigation *) ranked = { 0 };
	vec_for_each(each, &scene->investigations)
		vec_push(&ranked, *each);
	vec_sort(&ranked, compare_interests);

	struct search_space space = { 0 };
	size_t room = CONTEXTS_MAX;
	for (size_t i = 0; room && i < MIN(ranked.count, TREES_MAX); i++) {
		vec_push(&space.trees,
		         outline_type(scene, ranked.items[i], MIN(room, CONTEXTS_EACH_MAX)));
		room -= vec_last(&space.trees)->contexts.count;
	}
	space.omitted = ranked.count - space.trees.count;
	vec_free(&ranked);
	return space;
}
