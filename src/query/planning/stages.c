/* Orders a query's sources by its arrows, and makes them stages. */
#include "query/planning/planner.h"

#define SOURCE_NONE SIZE_MAX

struct layout {
	struct planner *planner;
	struct scope *scope;
	size_t query_index;
	const char *alias_prefix;
	size_t next[PLAN_STAGES_MAX]; /* for each source, the one that its arrow points at */
};

size_t query_find_alias(const struct query *query, struct slice alias)
{
	size_t index = 0;
	while (index < query->source_count &&
	       !slice_equals(query->sources[index].alias.text, alias))
		index++;
	return index;
}

static size_t resolve_alias(struct planner *planner, const struct query *query, struct name alias)
{
	size_t index = query_find_alias(query, alias.text);
	if (index < query->source_count)
		return index;
	struct nearest nearest = { .typed = alias.text };
	for (size_t i = 0; i < query->source_count; i++)
		nearest_offer(&nearest, query->sources[i].alias.text);
	planner_fail(planner, alias.place, "there is no alias %.*s%s", SLICE_ARGS(alias.text),
	             nearest_hint(&nearest, planner->scratch));
	return 0;
}

static size_t last_after(const struct layout *layout, size_t source)
{
	while (layout->next[source] != SOURCE_NONE)
		source = layout->next[source];
	return source;
}

static void add_arrow(struct layout *layout, const struct arrow *arrow)
{
	struct planner *planner = layout->planner;
	size_t before = resolve_alias(planner, layout->scope->query, arrow->before);
	size_t after = resolve_alias(planner, layout->scope->query, arrow->after);
	struct extent place = { arrow->before.place.start, arrow->after.place.end };
	if (layout->next[before] != SOURCE_NONE && layout->next[before] != after)
		planner_fail(planner, place,
		             "%.*s already comes before another alias; an alias may have many "
		             "arrows to it, but only one from it",
		             SLICE_ARGS(arrow->before.text));
	else if (last_after(layout, after) == before)
		planner_fail(planner, place, "%.*s cannot happen before itself",
		             SLICE_ARGS(arrow->before.text));
	else
		layout->next[before] = after;
}

/* Returns the source that comes last. */
static size_t order_sources(struct layout *layout)
{
	const struct query *query = layout->scope->query;
	for (size_t i = 0; i < query->source_count; i++) {
		struct name alias = query->sources[i].alias;
		layout->next[i] = SOURCE_NONE;
		if (query_find_alias(query, alias.text) != i)
			planner_fail(layout->planner, alias.place,
			             "the alias %.*s is already taken", SLICE_ARGS(alias.text));
	}
	for (size_t i = 0; i < query->arrow_count; i++)
		add_arrow(layout, &query->arrows[i]);

	size_t sink = last_after(layout, 0);
	for (size_t i = 0; i < query->source_count; i++) {
		struct name alias = query->sources[i].alias;
		if (last_after(layout, i) != sink)
			planner_fail(layout->planner, alias.place,
			             "no arrow connects %.*s with %.*s", SLICE_ARGS(alias.text),
			             SLICE_ARGS(query->sources[0].alias.text));
	}
	if (query->sources[sink].choice != CHOICE_ALL)
		planner_fail(layout->planner, query->sources[sink].choice_place,
		             "this chooses among what happened before another alias, but no arrow "
		             "leads from %.*s to one",
		             SLICE_ARGS(query->sources[sink].alias.text));
	return sink;
}

/* Returns the latest earlier query that the source names, or SOURCE_NONE. */
static size_t find_named_query(const struct layout *layout, const struct source *source)
{
	for (size_t i = layout->query_index; i-- > 0;) {
		for (size_t j = 0; j < source->point_count; j++) {
			const struct name *point = &source->points[j];
			if (point->is_quoted ||
			    !slice_equals(point->text,
			                  layout->planner->script->queries[i]->name.text))
				continue;
			if (source->point_count > 1)
				planner_fail(layout->planner, point->place,
				             "a named query cannot be part of a union");
			return i;
		}
	}
	return SOURCE_NONE;
}

static void check_as_source(struct planner *planner, const struct scope *scope)
{
	static const char message[] = "a query that another uses cannot group, aggregate, order or "
				      "limit; do that in the last query";
	const struct query *query = scope->query;
	if (query->keys.count || query->havings.count || query->orderings.count ||
	    query->limit != UINT64_MAX)
		planner_fail(planner, query->name.place, message);
	for (size_t i = 0; i < query->columns.count; i++)
		planner_check(planner, context_of(scope, message), query->columns.items[i].term);
}

static void add_named_query(struct layout *layout, size_t source, size_t query_index,
                            const char *alias)
{
	struct planner *planner = layout->planner;
	const char *prefix = arena_printf(planner->scratch, "%s.", alias);
	const struct scope *named = planner_add_stages(planner, query_index, prefix);
	if (!named)
		return;
	check_as_source(planner, named);
	layout->scope->named[source] = named;
	layout->scope->stages[source] = named->sink;
}

static void add_stage(struct layout *layout, size_t index, const char *alias)
{
	struct plan *plan = layout->planner->plan;
	const struct source *source = &layout->scope->query->sources[index];
	if (plan->stage_count == PLAN_STAGES_MAX) {
		planner_fail(layout->planner, source->alias.place,
		             "there may be at most %d aliases, with those of named queries",
		             PLAN_STAGES_MAX);
		return;
	}
	layout->scope->stages[index] = plan->stage_count;
	struct plan_stage *stage = &plan->stages[plan->stage_count++];
	stage->alias = arena_string(&plan->arena, slice_of(alias));
	stage->next = STAGE_NONE;
	planner_set_points(layout->planner, stage, source);
}

static void link_inputs(struct layout *layout, size_t index)
{
	const struct scope *scope = layout->scope;
	struct plan_stage *stages = layout->planner->plan->stages;
	for (size_t i = 0; i < scope->query->source_count; i++) {
		if (layout->next[i] != index)
			continue;
		struct plan_stage *input = &stages[scope->stages[i]];
		input->next = scope->stages[index];
		input->choice = scope->query->sources[i].choice;
		input->choice_count = scope->query->sources[i].choice_count;
		stages[input->next].inputs |= 1U << scope->stages[i];
	}
}

static void add_source(struct layout *layout, size_t index)
{
	struct planner *planner = layout->planner;
	const struct query *query = layout->scope->query;
	for (size_t i = 0; i < query->source_count; i++) {
		if (layout->next[i] == index)
			add_source(layout, i);
	}
	const struct source *source = &query->sources[index];
	const char *alias = arena_printf(planner->scratch, "%s%.*s", layout->alias_prefix,
	                                 SLICE_ARGS(source->alias.text));
	size_t named = find_named_query(layout, source);
	if (planner->has_failed)
		return;
	if (named == SOURCE_NONE)
		add_stage(layout, index, alias);
	else
		add_named_query(layout, index, named, alias);
	if (!planner->has_failed)
		link_inputs(layout, index);
}

static void check_lets(struct planner *planner, const struct scope *scope)
{
	struct context context = context_of(scope, NULL);
	for (context.let_count = 0; context.let_count < scope->query->lets.count;
	     context.let_count++)
		planner_check(planner, context, scope->query->lets.items[context.let_count].term);
}

const struct scope *planner_add_stages(struct planner *planner, size_t query_index,
                                       const char *alias_prefix)
{
	struct scope *scope = ARENA_NEW(planner->scratch, struct scope, 1);
	scope->query = planner->script->queries[query_index];
	planner->used_queries |= 1U << query_index;
	struct layout layout = { planner, scope, query_index, .alias_prefix = alias_prefix };
	size_t last = order_sources(&layout);
	add_source(&layout, last);
	if (planner->has_failed)
		return NULL;

	scope->sink = scope->stages[last];
	check_lets(planner, scope);
	struct plan_stage *sink = &planner->plan->stages[scope->sink];
	struct context context = context_of(scope, "Where comes before the aggregates; use Having");
	sink->ends_query = true;
	sink->filter = planner_conjoin(planner, context, sink->filter, &scope->query->conditions);
	return planner->has_failed ? NULL : scope;
}
