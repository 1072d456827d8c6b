#include "analysis/model/layout.h"

#define INSERTION_MAX_MEMBERS 128

struct group_notes {
	uint32_t count, seen; /* members in the family, and those numbered so far */
	uint32_t latest;
};

struct known_group {
	uint32_t scope, group;
};

/* Parents precede their children in an execution, and ACTIVITY_NONE wraps round to be first. */
static inline int compare_members(const void *left, const void *right)
{
	const struct member *a = left;
	const struct member *b = right;
	if (a->parent != b->parent)
		return COMPARE(a->parent + 1, b->parent + 1);
	if (a->start_ns != b->start_ns)
		return COMPARE(a->start_ns, b->start_ns);
	if (a->end_ns != b->end_ns)
		return COMPARE(a->end_ns, b->end_ns);
	if (a->activity != b->activity)
		return COMPARE(a->activity, b->activity);
	return COMPARE(a->is_finish, b->is_finish);
}

/* A log gives its tasks in order of start, so few members have far to go. */
static void sort_members(struct layout *layout)
{
	struct member *members = layout->members.items;
	size_t count = layout->members.count;
	if (count > INSERTION_MAX_MEMBERS) {
		vec_sort(&layout->members, compare_members);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		struct member member = members[i];
		size_t at = i;
		for (; at && compare_members(&members[at - 1], &member) > 0; at--)
			members[at] = members[at - 1];
		members[at] = member;
	}
}

/* Members hold activities in `previous` until they are sorted. */
static void gather_members(struct layout *layout, bool with_finishes)
{
	const struct activity *activities = layout->execution.activities.items;
	size_t count = layout->execution.activities.count;
	vec_reserve(&layout->positions, count);
	uint32_t *has_next = memset(layout->positions.items, 0, count * sizeof(uint32_t));
	for (size_t i = 0; i < count; i++) {
		if (activities[i].previous != ACTIVITY_NONE)
			has_next[activities[i].previous] = true;
	}

	for (uint32_t i = 0; i < count; i++) {
		const struct activity *activity = &activities[i];
		if (activity->end_ns < activity->start_ns) {
			layout->is_corrupt = true;
			continue;
		}
		struct member member = {
			.start_ns = activity->start_ns,
			.end_ns = activity->end_ns,
			.item = activity->item,
			.activity = i,
			.parent = activity->parent,
			.previous = activity->previous,
			.is_detached = activity->is_detached,
			.is_continued = has_next[i],
		};
		vec_push(&layout->members, member);
		if (!with_finishes || has_next[i])
			continue;
		member.start_ns = member.end_ns;
		member.previous = i;
		member.is_finish = true;
		vec_push(&layout->members, member);
	}
}

static void form_families(struct layout *layout)
{
	const struct activity *activities = layout->execution.activities.items;
	uint32_t *positions = layout->positions.items;
	memset(positions, 0xff, layout->execution.activities.count * sizeof(uint32_t));
	for (uint32_t i = 0; i < layout->members.count; i++) {
		struct member *member = &layout->members.items[i];
		bool is_first = !i || member->parent != member[-1].parent;
		if (is_first) {
			int64_t start_ns = member->parent == ACTIVITY_NONE
			                           ? member->start_ns
			                           : activities[member->parent].start_ns;
			vec_push(&layout->families, (struct family){ i, 0, MODEL_NONE, start_ns });
		}
		uint32_t position = vec_last(&layout->families)->count++;
		if (!member->is_finish)
			positions[member->activity] = position;
		member->previous = member->previous == ACTIVITY_NONE ? MODEL_NONE
		                                                     : positions[member->previous];
		member->latest_end_ns =
			is_first ? member->end_ns : MAX(member->end_ns, member[-1].latest_end_ns);
	}
	if (layout->families.count) {
		layout->start_ns = layout->families.items[0].start_ns;
		layout->end_ns =
			layout->members.items[layout->families.items[0].count - 1].latest_end_ns;
	}
}

static bool has_room(const struct causal_model *model, const struct scope *scope)
{
	return model->node_count < NODES_MAX && scope->nodes.count < SCOPE_NODES_MAX;
}

/* In these, `growing` is the model again if it may grow, and else NULL. */
static uint32_t find_scope(const struct causal_model *model, struct causal_model *growing,
                           uint32_t parent_kind)
{
	uint32_t scope = map_get(&model->scope_index, parent_kind, 0);
	if (scope != MAP_MISSING || !growing || model->node_count >= NODES_MAX)
		return scope;
	map_set(&growing->scope_index, parent_kind, 0, model->scopes.count);
	vec_push(&growing->scopes, (struct scope){ .parent_kind = parent_kind });
	return model->scopes.count - 1;
}

static void add_node(struct causal_model *model, uint32_t scope_index, uint32_t group_index)
{
	struct scope *scope = &model->scopes.items[scope_index];
	struct model_group *group = &scope->groups.items[group_index];
	group->nodes[group->node_count++] = scope->nodes.count;
	vec_push(&scope->nodes, (struct node){ .group = group_index });
	model->node_count++;
}

static uint32_t find_group(const struct causal_model *model, struct causal_model *growing,
                           uint32_t scope_index, uint32_t kind)
{
	uint32_t group = map_get(&model->group_index, scope_index, kind);
	if (group != MAP_MISSING || !growing || model->is_stray[kind % model->source->kind_count])
		return group;
	struct scope *scope = &growing->scopes.items[scope_index];
	if (!has_room(model, scope)) {
		growing->unplaced_count += kind < model->source->kind_count;
		return MODEL_NONE;
	}
	group = scope->groups.count;
	map_set(&growing->group_index, scope_index, kind, group);
	vec_push(&scope->groups, (struct model_group){ .kind = kind });
	add_node(growing, scope_index, group);
	return group;
}

/* A kind is nearly always in the scope where it was last, which saves hashing. */
static uint32_t recall_group(struct layout *layout, const struct causal_model *model,
                             struct causal_model *growing, uint32_t scope, uint32_t kind)
{
	while (layout->known_groups.count <= kind)
		vec_push(&layout->known_groups, (struct known_group){ MODEL_NONE, MODEL_NONE });
	struct known_group *known = &layout->known_groups.items[kind];
	if (known->scope != scope || known->group == MODEL_NONE)
		*known = (struct known_group){ scope, find_group(model, growing, scope, kind) };
	return known->group;
}

static void number_member(const struct causal_model *model, struct causal_model *growing,
                          uint32_t scope_index, struct member *member, struct group_notes *notes)
{
	const struct scope *scope = &model->scopes.items[scope_index];
	const struct model_group *group = &scope->groups.items[member->group];
	uint32_t occurrence = notes->seen++;
	member->is_last = notes->seen == notes->count;
	uint32_t number = MIN(occurrence, OCCURRENCES_MAX - (member->is_last ? 1U : 2U));
	if (growing && number == group->node_count && has_room(model, scope))
		add_node(growing, scope_index, member->group);
	member->is_extra = number >= group->node_count || (number < occurrence && !member->is_last);
	member->node = group->nodes[MIN(number, group->node_count - 1)];
}

static void place_family(struct layout *layout, const struct causal_model *model,
                         struct causal_model *growing, struct family *family)
{
	const struct activity *activities = layout->execution.activities.items;
	struct member *members = &layout->members.items[family->first];
	uint32_t parent = members[0].parent;
	family->scope = find_scope(model, growing,
	                           parent == ACTIVITY_NONE ? MODEL_NONE : activities[parent].kind);
	if (growing && family->scope == MODEL_NONE)
		growing->unplaced_count += family->count;

	vec_reserve(&layout->group_notes, SCOPE_NODES_MAX);
	struct group_notes *notes = layout->group_notes.items;
	for (struct member *member = members; member < members + family->count; member++) {
		uint32_t kind = activities[member->activity].kind +
		                (member->is_finish ? model->source->kind_count : 0);
		member->group = member->node = member->earlier = MODEL_NONE;
		if (family->scope != MODEL_NONE)
			member->group = recall_group(layout, model, growing, family->scope, kind);
		if (member->group != MODEL_NONE)
			notes[member->group] = (struct group_notes){ .latest = MODEL_NONE };
	}
	for (uint32_t i = 0; i < family->count; i++) {
		if (members[i].group == MODEL_NONE)
			continue;
		members[i].earlier = notes[members[i].group].latest;
		notes[members[i].group].latest = i;
		notes[members[i].group].count++;
	}
	for (struct member *member = members; member < members + family->count; member++) {
		if (member->group != MODEL_NONE)
			number_member(model, growing, family->scope, member, &notes[member->group]);
	}
}

static void lay_out(struct layout *layout, const struct causal_model *model,
                    struct causal_model *growing)
{
	layout->members.count = layout->families.count = 0;
	layout->start_ns = layout->end_ns = 0;
	layout->is_corrupt = false;
	gather_members(layout, model->has_tasks);
	sort_members(layout);
	form_families(layout);
	vec_for_each(family, &layout->families)
		place_family(layout, model, growing, family);
}

void layout_make(struct layout *layout, const struct causal_model *model)
{
	lay_out(layout, model, NULL);
}

void layout_make_growing(struct layout *layout, struct causal_model *model)
{
	lay_out(layout, model, model);
}

void layout_free(struct layout *layout)
{
	vec_free(&layout->execution.activities);
	vec_free(&layout->members);
	vec_free(&layout->families);
	vec_free(&layout->positions);
	vec_free(&layout->group_notes);
	vec_free(&layout->known_groups);
}
