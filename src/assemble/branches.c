#include "assemble/branches.h"

#define NESTING_MAX 32 /* of branches with no span between them; further ones go untold */

struct branch {
	uint64_t id, parent;
	int64_t fork_ns, join_ns; /* the second is 0 if it was never joined */
	struct span_extras *extras;
};

struct branches {
	VEC(struct branch) all; /* by time, so each comes after the one that it was forked from */
	struct map by_id;
};

static int compare_forks(const void *left, const void *right)
{
	const struct branch *a = left;
	const struct branch *b = right;
	return COMPARE(a->fork_ns, b->fork_ns) ?: COMPARE(a->id, b->id);
}

static struct branch *find(const struct branches *branches, uint64_t id)
{
	uint32_t index = map_get(&branches->by_id, id, 0);
	return index == MAP_MISSING ? NULL : &branches->all.items[index];
}

static struct branches gather(const struct request *request)
{
	struct branches branches = { 0 };
	vec_for_each(event, &request->events) {
		if (event->type == EVENT_FORK)
			vec_push(&branches.all, (struct branch){ event->span, event->parent,
			                                         .fork_ns = event->time_ns });
	}
	vec_sort(&branches.all, compare_forks);
	for (size_t i = 0; i < branches.all.count; i++)
		map_set(&branches.by_id, branches.all.items[i].id, 0, i);
	vec_for_each(event, &request->events) {
		struct branch *joined =
			event->type == EVENT_JOIN ? find(&branches, event->span) : NULL;
		if (joined)
			joined->join_ns = MAX(event->time_ns, joined->fork_ns);
	}
	return branches;
}

/* The events of the branch that it was forked from, if any, and then its own. */
static struct span_extras *describe(const struct branch *branch, size_t number,
                                    struct span_extras *outer, struct arena *arena)
{
	uint32_t count = outer ? outer->event_count : 0;
	if (count >= 2 * NESTING_MAX)
		return outer;
	struct span_event *events = ARENA_NEW(arena, struct span_event, count + 2);
	if (count)
		memcpy(events, outer->events, count * sizeof(*events));
	struct attribute *label = ARENA_NEW(arena, struct attribute, 1);
	*label = attribute_int(BRANCH_KEY, (int64_t)number);
	events[count++] = (struct span_event){ branch->fork_ns, FORK_EVENT, { label, 1 } };
	if (branch->join_ns)
		events[count++] = (struct span_event){ branch->join_ns, JOIN_EVENT, { label, 1 } };

	struct span_extras *extras = ARENA_NEW(arena, struct span_extras, 1);
	*extras = (struct span_extras){ .events = events, .event_count = count };
	return extras;
}

void branches_apply(const struct request *request, struct map *by_id, struct span_batch *batch,
                    size_t first)
{
	struct branches branches = gather(request);
	vec_for_each(branch, &branches.all) {
		uint32_t nearest = map_get(by_id, branch->parent, 0);
		if (nearest == MAP_MISSING)
			continue;
		const struct branch *outer = find(&branches, branch->parent);
		branch->extras = describe(branch, branch - branches.all.items + 1,
		                          outer ? outer->extras : NULL, &batch->arena);
		map_get_or_add(by_id, branch->id, 0, nearest);
	}
	for (size_t i = first; i < batch->spans.count; i++) {
		struct span *span = &batch->spans.items[i];
		const struct branch *branch = find(&branches, span->parent_id);
		if (!branch || !branch->extras)
			continue;
		span->parent_id = batch->spans.items[map_get(by_id, branch->id, 0)].id;
		span->extras = branch->extras;
	}
	map_free(&branches.by_id);
	vec_free(&branches.all);
}
