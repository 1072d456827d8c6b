/* What a name in an expression means. In this order: a column's name where those are seen, a Let,
 * an alias and its field, COUNT, or a field that needs no alias. */
#include "query/planning/planner.h"

/* Returns the last of the first `count` items that has this name; or NULL. */
static const struct item *find_item(const struct items *list, size_t count, struct slice name)
{
	while (count-- > 0) {
		const struct item *item = &list->items[count];
		if (item->name.text.data && slice_equals(item->name.text, name))
			return item;
	}
	return NULL;
}

/* Whether the name is the alias, a dot and a field. */
static bool split(struct name name, struct slice alias, struct name *field)
{
	if (name.text.length <= alias.length || name.text.data[alias.length] != '.' ||
	    !slice_equals(slice_range(name.text, 0, alias.length), alias))
		return false;
	*field = name;
	field->text = slice_range(name.text, alias.length + 1, name.text.length);
	field->place.start = MIN(name.place.start + alias.length + 1, name.place.end);
	return true;
}

/* Without As, a column goes by the name of its field, or of its Let. */
static struct slice column_name(const struct query *query, const struct item *column)
{
	if (column->name.text.data || column->term->kind != TERM_NAME)
		return column->name.text;
	struct name name = column->term->name;
	for (size_t i = 0; i < query->source_count; i++) {
		if (split(column->term->name, query->sources[i].alias.text, &name))
			break;
	}
	return name.text;
}

/* A named query exports its columns, and else what its last trace point does. */
static const struct expr *resolve_in_named(struct planner *planner, const struct scope *named,
                                           struct name field)
{
	const struct query *query = named->query;
	struct nearest nearest = { .typed = field.text };
	for (size_t i = 0; i < query->columns.count; i++) {
		struct slice name = column_name(query, &query->columns.items[i]);
		if (!name.data)
			continue;
		if (slice_equals(name, field.text))
			return planner_resolve(planner, context_of(named, NULL),
			                       query->columns.items[i].term);
		nearest_offer(&nearest, name);
	}
	if (!nearest.offered || planner_is_exported(planner, named->sink, field.text))
		return planner_field(planner, named->sink, field);
	planner_fail(planner, field.place, "%.*s has no column %.*s%s",
	             SLICE_ARGS(query->name.text), SLICE_ARGS(field.text),
	             nearest_hint(&nearest, planner->scratch));
	return planner_null(planner);
}

static const struct expr *resolve_field(struct planner *planner, const struct scope *scope,
                                        size_t source, struct name field)
{
	if (scope->named[source])
		return resolve_in_named(planner, scope->named[source], field);
	return planner_field(planner, scope->stages[source], field);
}

static const struct expr *resolve_alias(struct planner *planner, const struct scope *scope,
                                        size_t source, struct name alias)
{
	const struct scope *named = scope->named[source];
	if (named && named->query->columns.count == 1)
		return planner_resolve(planner, context_of(named, NULL),
		                       named->query->columns.items[0].term);
	planner_fail(planner, alias.place,
	             "this is an alias; name one of its fields, as in %.*s.host",
	             SLICE_ARGS(alias.text));
	return planner_null(planner);
}

static void fail_as_unknown(struct planner *planner, struct context context, struct name name)
{
	const struct query *query = context.scope->query;
	struct slice rest = name.text;
	struct nearest nearest = { .typed = slice_cut(&rest, '.') };
	for (size_t i = 0; i < query->source_count; i++)
		nearest_offer(&nearest, query->sources[i].alias.text);
	if (rest.length) {
		name.place.end = MIN(name.place.end, name.place.start + nearest.typed.length);
		planner_fail(planner, name.place, "there is no alias %.*s%s",
		             SLICE_ARGS(nearest.typed), nearest_hint(&nearest, planner->scratch));
		return;
	}

	for (size_t i = 0; i < context.let_count; i++)
		nearest_offer(&nearest, query->lets.items[i].name.text);
	for (size_t i = 0; context.sees_columns && i < query->columns.count; i++) {
		if (query->columns.items[i].name.text.data)
			nearest_offer(&nearest, query->columns.items[i].name.text);
	}
	for (size_t i = 0; i < query->source_count; i++)
		planner_offer_fields(planner, context.scope->stages[i], &nearest);
	nearest_offer(&nearest, slice_of(aggregate_name(AGGREGATE_COUNT)));
	planner_fail(planner, name.place, "nothing is named %.*s%s", SLICE_ARGS(name.text),
	             nearest.best.data ? nearest_hint(&nearest, planner->scratch)
	                               : "; write a field as alias.field, and text in quotes");
}

static const struct expr *resolve_without_alias(struct planner *planner, struct context context,
                                                struct name name)
{
	const struct scope *scope = context.scope;
	size_t owner = 0;
	size_t owner_count = 0;
	for (size_t i = 0; i < scope->query->source_count; i++) {
		if (planner_is_exported(planner, scope->stages[i], name.text)) {
			owner = i;
			owner_count++;
		}
	}
	bool is_on_trust = !planner->catalogue || planner->catalogue->is_live || scope->named[0];
	bool has_dot = memchr(name.text.data, '.', name.text.length);
	if (owner_count == 1 || (scope->query->source_count == 1 && is_on_trust && !has_dot))
		return resolve_field(planner, scope, owner, name);

	if (owner_count)
		planner_fail(
			planner, name.place, "several aliases have this field; write %.*s.%.*s",
			SLICE_ARGS(scope->query->sources[owner].alias.text), SLICE_ARGS(name.text));
	else
		fail_as_unknown(planner, context, name);
	return planner_null(planner);
}

const struct expr *planner_resolve_name(struct planner *planner, struct context context,
                                        struct name name)
{
	const struct query *query = context.scope->query;
	const struct item *item = find_item(
		&query->columns, context.sees_columns ? query->columns.count : 0, name.text);
	if (!item && (item = find_item(&query->lets, context.let_count, name.text)))
		context.let_count = item - query->lets.items;
	if (item) {
		context.sees_columns = false;
		return planner_resolve(planner, context, item->term);
	}

	for (size_t i = 0; i < query->source_count; i++) {
		struct name field;
		if (split(name, query->sources[i].alias.text, &field))
			return resolve_field(planner, context.scope, i, field);
	}
	if (slice_is_nocase(name.text, aggregate_name(AGGREGATE_COUNT)))
		return planner_aggregate(planner, context, name.place,
		                         (struct plan_aggregate){ .kind = AGGREGATE_COUNT });
	size_t source = query_find_alias(query, name.text);
	if (source < query->source_count)
		return resolve_alias(planner, context.scope, source, name);
	return resolve_without_alias(planner, context, name);
}
