#include "analysis/model/relations.h"

/* A scope's relations between groups. */
struct folding {
	const struct causal_model *model;
	const struct scope *scope;
	struct bit_matrix ordered;
	struct bit_matrix causal; /* ordered, and by a chain of waits */
	struct bit_matrix direct, seen;
};

static uint32_t first_node(const struct scope *scope, uint32_t group)
{
	return scope->groups.items[group].nodes[0];
}

static uint32_t together(const struct scope *scope, uint32_t a, uint32_t b)
{
	return tally_both(&scope->last_tally, a, b);
}

static void fold_links(struct folding *folding)
{
	const struct scope *scope = folding->scope;
	for (uint32_t to = 0; to < scope->nodes.count; to++) {
		const struct node *node = &scope->nodes.items[to];
		for (uint32_t from = 0; from < scope->nodes.count; from++) {
			if (bit_matrix_has(&scope->direct, from, to))
				bit_matrix_set(&folding->direct, scope->nodes.items[from].group,
				               node->group);
		}
		vec_for_each(wait, &node->waits) {
			if (wait->basis == BASIS_SEEN)
				bit_matrix_set(&folding->seen, wait->group, node->group);
		}
	}
}

static void fold_order(struct folding *folding, const struct bit_matrix *reach)
{
	const struct scope *scope = folding->scope;
	struct bit_matrix excluding = bit_matrix_make(scope->groups.count);
	vec_for_each(pair, &scope->exclusions)
		bit_matrix_set(&excluding, pair->first, pair->second);
	for (uint32_t a = 0; a < scope->groups.count; a++) {
		for (uint32_t b = 0; b < scope->groups.count; b++) {
			if (!group_kind(folding->model, scope, a) ||
			    !group_kind(folding->model, scope, b) ||
			    !groups_are_ordered(scope, a, b) ||
			    bit_matrix_has(&excluding, MIN(a, b), MAX(a, b)))
				continue;
			bit_matrix_set(&folding->ordered, a, b);
			if (bit_matrix_has(reach, first_node(scope, a), first_node(scope, b)))
				bit_matrix_set(&folding->causal, a, b);
		}
	}
	bit_matrix_free(&excluding);
}

/* With `must_be_there`, only a group counts that the requests with the other two also have. */
static bool has_between(const struct scope *scope, const struct bit_matrix *relation, uint32_t a,
                        uint32_t b, bool must_be_there)
{
	uint32_t support = together(scope, a, b);
	uint32_t needed = must_be_there ? support - violations_allowed(support) : 0;
	for (uint32_t via = 0; via < scope->groups.count; via++) {
		if (bit_matrix_has(relation, a, via) && bit_matrix_has(relation, via, b) &&
		    MIN(together(scope, a, via), together(scope, via, b)) >= needed)
			return true;
	}
	return false;
}

static bool repeats(const struct scope *scope, uint32_t group)
{
	return scope->groups.items[group].node_count > 1;
}

static bool is_one_task(const struct folding *folding, uint32_t a, uint32_t b)
{
	return group_kind(folding->model, folding->scope, a)->task ==
	       group_kind(folding->model, folding->scope, b)->task;
}

/* Where the order of two groups is to be listed; NULL if it is implied. A link is implied only by a
 * way that is always there. Two groups with no link may still need an edge, where the way between
 * them is through a loop that has no order of its own. */
static relation_list *list_for(const struct folding *folding, uint32_t a, uint32_t b,
                               struct model_report *report)
{
	const struct scope *scope = folding->scope;
	if (!bit_matrix_has(&folding->causal, a, b))
		return has_between(scope, &folding->ordered, a, b, false) ? NULL
		                                                          : &report->order_only;

	bool is_direct = bit_matrix_has(&folding->direct, a, b);
	bool is_handover = bit_matrix_has(&scope->pipelined, a, b) && !is_one_task(folding, a, b);
	if (is_handover || (!is_direct && (repeats(scope, a) || repeats(scope, b))))
		return NULL;
	if (!has_between(scope, &folding->causal, a, b, false))
		return &report->happens_before;
	return is_direct && !has_between(scope, &folding->causal, a, b, true) ? &report->bypasses
	                                                                      : NULL;
}

static struct relation name_pair(const struct folding *folding, struct group_pair pair)
{
	const struct causal_model *model = folding->model;
	uint32_t parent = folding->scope->parent_kind;
	return (struct relation){
		.first = group_kind(model, folding->scope, pair.first)->name,
		.second = group_kind(model, folding->scope, pair.second)->name,
		.within = parent == MODEL_NONE ? NULL : model->source->kinds[parent].name,
		.support = pair.support,
		.violations = pair.violations,
	};
}

static struct relation name_order(const struct folding *folding, uint32_t a, uint32_t b)
{
	const struct scope *scope = folding->scope;
	uint32_t support = together(scope, a, b);
	uint32_t kept =
		MIN(tally_before(&scope->last_tally, a, b),
	            tally_before(&scope->node_tally, first_node(scope, a), first_node(scope, b)));
	struct group_pair pair = { a, b, support, support - kept, { 0 } };
	return name_pair(folding, pair);
}

/* Spans that never overlap are taken to be the calls of one thread. */
static bool is_presumed(const struct folding *folding, uint32_t a, uint32_t b)
{
	return bit_matrix_has(&folding->direct, a, b) && !bit_matrix_has(&folding->seen, a, b) &&
	       !is_one_task(folding, a, b) &&
	       (folding->model->has_tasks || folding->scope->is_concurrent);
}

static void list_order(const struct folding *folding, struct model_report *report)
{
	const struct scope *scope = folding->scope;
	for (uint32_t a = 0; a < scope->groups.count; a++) {
		for (uint32_t b = 0; b < scope->groups.count; b++) {
			relation_list *list = bit_matrix_has(&folding->ordered, a, b)
			                              ? list_for(folding, a, b, report)
			                              : NULL;
			if (!list)
				continue;
			struct relation relation = name_order(folding, a, b);
			relation.is_in_task = is_one_task(folding, a, b);
			relation.is_presumed = is_presumed(folding, a, b);
			vec_push(list, relation);
		}
	}
}

static void list_calls(const struct causal_model *model, const struct scope *scope,
                       struct model_report *report)
{
	if (scope->parent_kind == MODEL_NONE)
		return;
	const struct symbol *parent = model->source->kinds[scope->parent_kind].name;
	for (uint32_t group = 0; group < scope->groups.count; group++) {
		const struct activity_kind *child = group_kind(model, scope, group);
		if (child)
			vec_push(&report->calls,
			         (struct relation){ .first = parent, .second = child->name });
	}
}

static void list_scope(const struct causal_model *model, const struct scope *scope,
                       struct model_report *report)
{
	size_t count = scope->groups.count;
	struct folding folding = {
		.model = model,
		.scope = scope,
		.ordered = bit_matrix_make(count),
		.causal = bit_matrix_make(count),
		.direct = bit_matrix_make(count),
		.seen = bit_matrix_make(count),
	};
	struct bit_matrix reach = bit_matrix_copy(&scope->direct);
	bit_matrix_close(&reach);
	fold_links(&folding);
	fold_order(&folding, &reach);
	list_order(&folding, report);
	list_calls(model, scope, report);
	vec_for_each(pair, &scope->exclusions)
		vec_push(&report->mutual_exclusion, name_pair(&folding, *pair));
	scope_list_pipelines(model, scope, report);
	scope_list_loops(model, scope, &reach, report);

	bit_matrix_free(&reach);
	bit_matrix_free(&folding.ordered);
	bit_matrix_free(&folding.causal);
	bit_matrix_free(&folding.direct);
	bit_matrix_free(&folding.seen);
}

void model_list_relations(const struct causal_model *model, struct model_report *report)
{
	vec_for_each(scope, &model->scopes)
		list_scope(model, scope, report);
	relations_merge(&report->happens_before, true);
	relations_merge(&report->bypasses, true);
	relations_merge(&report->order_only, true);
	relations_merge(&report->mutual_exclusion, false);
	relations_merge(&report->pipelines, true);
}
