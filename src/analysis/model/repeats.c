/* What repeats within a request: loops, and the stages of pipelines. */
#include "analysis/model/relations.h"

static bool has_waits_from(const struct scope *scope, uint32_t first, uint32_t second)
{
	const struct model_group *group = &scope->groups.items[second];
	for (uint32_t i = 0; i < group->node_count; i++) {
		vec_for_each(wait, &scope->nodes.items[group->nodes[i]].waits) {
			if (wait->group == first && wait->basis != BASIS_LOCK)
				return true;
		}
	}
	return false;
}

static const struct symbol *task_of(const struct causal_model *model, const struct scope *scope,
                                    uint32_t group)
{
	return group_kind(model, scope, group)->task;
}

static bool has_stage_between(const struct causal_model *model, const struct scope *scope,
                              struct group_pair outer)
{
	vec_for_each(inner, &scope->pipelines) {
		if (inner->second == outer.second &&
		    task_of(model, scope, inner->first) != task_of(model, scope, outer.first) &&
		    bit_matrix_has(&scope->pipelined, outer.first, inner->first) &&
		    has_waits_from(scope, inner->first, inner->second))
			return true;
	}
	return false;
}

/* Stages are neighbours if one waits for the other, not if it merely gets the items later. */
void scope_list_pipelines(const struct causal_model *model, const struct scope *scope,
                          struct model_report *report)
{
	vec_for_each(pair, &scope->pipelines) {
		struct relation relation = {
			.first = task_of(model, scope, pair->first),
			.second = task_of(model, scope, pair->second),
			.support = pair->support,
			.violations = pair->violations,
		};
		if (has_waits_from(scope, pair->first, pair->second) &&
		    !has_stage_between(model, scope, *pair))
			vec_push(&report->pipelines, relation);
	}
}

/* Whether a group comes again, more often than by noise, and only after the last time. */
static bool is_looping(const struct scope *scope, const struct model_group *group)
{
	return group->node_count > 1 &&
	       group->member_count - group->family_count >
	               violations_allowed(group->family_count) &&
	       bit_matrix_has(&scope->order, group->nodes[0], group->nodes[1]);
}

static bool is_in_round(const struct bit_matrix *reach, const struct model_group *head,
                        const struct model_group *group)
{
	return group == head || (bit_matrix_has(reach, head->nodes[0], group->nodes[0]) &&
	                         bit_matrix_has(reach, group->nodes[0], head->nodes[1]));
}

/* Groups are numbered as they are first met, so a loop's head comes before the rest of it. */
void scope_list_loops(const struct causal_model *model, const struct scope *scope,
                      const struct bit_matrix *reach, struct model_report *report)
{
	bool *is_listed = NEW(bool, scope->groups.count);
	for (uint32_t first = 0; first < scope->groups.count; first++) {
		const struct model_group *head = &scope->groups.items[first];
		if (is_listed[first] || !group_kind(model, scope, first) ||
		    !is_looping(scope, head))
			continue;
		struct segment_loop loop = { .rounds = (double)head->member_count /
			                               head->family_count };
		for (uint32_t other = first; other < scope->groups.count; other++) {
			const struct activity_kind *kind = group_kind(model, scope, other);
			if (!kind || !is_in_round(reach, head, &scope->groups.items[other]))
				continue;
			vec_push(&loop.segments, kind->name);
			is_listed[other] = true;
		}
		vec_push(&report->loops, loop);
	}
	free(is_listed);
}
