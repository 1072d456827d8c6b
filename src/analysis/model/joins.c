/* Joins the nodes into a graph, and ties up its loose ends.
 *
 * A branch that is never the last to finish leaves no trace of who waits for it. Yet work is seldom
 * done for nobody, so it is presumed to be needed where all branches of its fork come together. */
#include "analysis/model/model.h"

#define LATEST_ONE_IN 20
#define EVIDENT_ROWS_MIN 20

static void link_tasks(struct scope *scope)
{
	vec_for_each(family, &scope->families) {
		const struct member *members = &scope->members.items[family->first];
		for (const struct member *next = members; next < members + family->count; next++) {
			if (next->node == MODEL_NONE || next->previous == MODEL_NONE)
				continue;
			const struct member *previous = &members[next->previous];
			if (previous->node != MODEL_NONE && !previous->is_extra && !next->is_extra)
				bit_matrix_set(&scope->direct, previous->node, next->node);
		}
	}
}

static void link_wait(struct scope *scope, uint32_t group_index, uint32_t node)
{
	const struct model_group *group = &scope->groups.items[group_index];
	for (uint32_t i = 0; i < group->node_count; i++) {
		if (bit_matrix_has(&scope->order, group->nodes[i], node))
			bit_matrix_set(&scope->direct, group->nodes[i], node);
	}
}

static bool is_finish(const struct causal_model *model, const struct scope *scope, uint32_t node)
{
	return !group_kind(model, scope, scope->nodes.items[node].group);
}

static bool ends_task(const struct causal_model *model, const struct scope *scope,
                      const struct model_group *group)
{
	uint32_t finish = map_get(&model->group_index, scope - model->scopes.items,
	                          group->kind + model->source->kind_count);
	return finish != MAP_MISSING &&
	       2 * scope->groups.items[finish].family_count > group->family_count;
}

/* Marks the groups that lead on to another: by a wait, or as a task does before it ends. */
static bool *find_needed(const struct causal_model *model, const struct scope *scope)
{
	bool *is_needed = NEW(bool, scope->groups.count);
	vec_for_each(node, &scope->nodes) {
		vec_for_each(wait, &node->waits)
			is_needed[wait->group] |=
				groups_are_ordered(scope, wait->group, node->group);
	}
	vec_for_each(member, &scope->members) {
		if (member->is_detached && member->group != MODEL_NONE)
			is_needed[member->group] = true;
	}
	for (uint32_t group = 0; model->has_tasks && group < scope->groups.count; group++)
		is_needed[group] |= !ends_task(model, scope, &scope->groups.items[group]);
	return is_needed;
}

static bool follows(const struct causal_model *model, const struct scope *scope, uint32_t group,
                    uint32_t node)
{
	const struct model_group *before = &scope->groups.items[group];
	uint32_t later = scope->nodes.items[node].group;
	if (is_finish(model, scope, node) || later == group ||
	    node != scope->groups.items[later].nodes[0])
		return false;
	for (uint32_t i = 0; i < before->node_count; i++) {
		if (tally_both(&scope->node_tally, before->nodes[i], node) &&
		    !bit_matrix_has(&scope->order, before->nodes[i], node))
			return false;
	}
	/* A segment that is often missing cannot be the one that needs it. */
	uint32_t together = tally_both(&scope->node_tally, before->nodes[0], node);
	return together &&
	       before->family_count - together <= violations_allowed(before->family_count);
}

/* The last node that leads to both; MODEL_NONE if they part at the family's start. */
static uint32_t find_fork(const struct bit_matrix *reach, uint32_t a, uint32_t b)
{
	uint32_t fork = MODEL_NONE;
	for (uint32_t node = 0; node < reach->size; node++) {
		if (bit_matrix_has(reach, node, a) && bit_matrix_has(reach, node, b) &&
		    (fork == MODEL_NONE || bit_matrix_has(reach, fork, node)))
			fork = node;
	}
	return fork;
}

static bool leads_past(const struct bit_matrix *reach, uint32_t node, uint32_t join)
{
	for (uint32_t later = 0; later < reach->size; later++) {
		if (bit_matrix_has(reach, node, later) && bit_matrix_has(reach, join, later))
			return true;
	}
	return false;
}

/* Whether every branch of the fork before the loose end leads to `join`, or is as loose. */
static bool gathers_all(const struct causal_model *model, const struct scope *scope,
                        const struct bit_matrix *reach, uint32_t loose_end, uint32_t join)
{
	uint32_t fork = find_fork(reach, loose_end, join);
	for (uint32_t node = 0; node < scope->nodes.count; node++) {
		if (node == join || is_finish(model, scope, node) ||
		    !tally_both(&scope->node_tally, node, join) ||
		    (fork != MODEL_NONE && !bit_matrix_has(reach, fork, node)) ||
		    bit_matrix_has(reach, node, join) || bit_matrix_has(reach, join, node))
			continue;
		if (!bit_matrix_has(&scope->order, node, join) || leads_past(reach, node, join))
			return false;
	}
	return true;
}

/* A task that stops halfway mostly waits for what it has set off itself. */
static bool is_foreign_to(const struct causal_model *model, const struct scope *scope,
                          const struct bit_matrix *reach, uint32_t loose_end, uint32_t join)
{
	const struct symbol *task = group_kind(model, scope, scope->nodes.items[join].group)->task;
	bool is_halfway = false;
	for (uint32_t node = 0; model->has_tasks && node < scope->nodes.count; node++) {
		const struct activity_kind *kind =
			group_kind(model, scope, scope->nodes.items[node].group);
		if (!kind || kind->task != task || !bit_matrix_has(reach, node, join))
			continue;
		if (bit_matrix_has(reach, node, loose_end))
			return false;
		is_halfway = true;
	}
	return is_halfway;
}

/* How like a join a node is, from the least. */
enum join_rank {
	JOIN_GOES_ON,
	JOIN_WAITS_FOR_ITS_OWN,
	JOIN_WAITS,
};

static enum join_rank rank_join(const struct causal_model *model, const struct scope *scope,
                                const struct bit_matrix *reach, uint32_t loose_end, uint32_t join)
{
	if (!scope->nodes.items[join].waits.count)
		return JOIN_GOES_ON;
	return is_foreign_to(model, scope, reach, loose_end, join) ? JOIN_WAITS_FOR_ITS_OWN
	                                                           : JOIN_WAITS;
}

/* Of the nodes that gather all, the earliest of the highest rank. */
static uint32_t find_join(const struct causal_model *model, const struct scope *scope,
                          const struct bit_matrix *reach, uint32_t group)
{
	uint32_t loose_end = scope->groups.items[group].nodes[0];
	uint32_t join = MODEL_NONE;
	enum join_rank best = JOIN_GOES_ON;
	for (uint32_t node = 0; node < scope->nodes.count; node++) {
		if (!follows(model, scope, group, node))
			continue;
		enum join_rank rank = rank_join(model, scope, reach, loose_end, node);
		bool is_better = join == MODEL_NONE || rank > best ||
		                 (rank == best && bit_matrix_has(&scope->order, node, join));
		if (is_better && gathers_all(model, scope, reach, loose_end, node)) {
			join = node;
			best = rank;
		}
	}
	return join;
}

/* A group that often ends after all that the node is seen to wait for would have shown. */
static bool would_have_shown(const struct scope *scope, uint32_t group, uint32_t node)
{
	bool *is_awaited = NEW(bool, scope->groups.count);
	vec_for_each(wait, &scope->nodes.items[node].waits)
		is_awaited[wait->group] = wait->basis == BASIS_SEEN;
	size_t rows = 0;
	size_t latest_rows = 0;
	vec_for_each(family, &scope->families) {
		const struct member *member = &scope->members.items[family->first];
		const struct member *end = member + family->count;
		int64_t own_end_ns = INT64_MIN;
		int64_t awaited_end_ns = INT64_MIN;
		for (; member < end && member->node != node; member++) {
			if (member->group == group)
				own_end_ns = MAX(own_end_ns, member->end_ns);
			else if (member->group != MODEL_NONE && is_awaited[member->group])
				awaited_end_ns = MAX(awaited_end_ns, member->end_ns);
		}
		bool has_all =
			member < end && own_end_ns != INT64_MIN && awaited_end_ns != INT64_MIN;
		rows += has_all;
		latest_rows += has_all && own_end_ns > awaited_end_ns;
	}
	free(is_awaited);
	return latest_rows > EVIDENT_ROWS_MIN && latest_rows > rows / LATEST_ONE_IN;
}

void scope_presume_joins(const struct causal_model *model, struct scope *scope)
{
	link_tasks(scope);
	for (uint32_t node = 0; node < scope->nodes.count; node++) {
		vec_for_each(wait, &scope->nodes.items[node].waits) {
			if (wait->basis != BASIS_LOCK)
				link_wait(scope, wait->group, node);
		}
	}

	struct bit_matrix reach = bit_matrix_copy(&scope->direct);
	bit_matrix_close(&reach);
	bool *is_needed = find_needed(model, scope);
	for (uint32_t group = 0; group < scope->groups.count; group++) {
		uint32_t join =
			is_needed[group] ? MODEL_NONE : find_join(model, scope, &reach, group);
		if (join == MODEL_NONE || would_have_shown(scope, group, join))
			continue;
		vec_push(&scope->nodes.items[join].waits,
		         (struct wait){ .group = group, .basis = BASIS_PRESUMED });
		link_wait(scope, group, join);
	}
	free(is_needed);
	bit_matrix_free(&reach);
}
