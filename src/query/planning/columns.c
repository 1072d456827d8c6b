/* Says how tuples are grouped, and how the groups become rows. Without GroupBy, whatever is
 * selected outside an aggregate is a key. */
#include <ctype.h>

#include "query/planning/planner.h"

static uint32_t find_key(const struct plan *plan, const struct expr *expr)
{
	uint32_t index = 0;
	while (index < plan->key_count && !plan_same_expr(plan->keys[index], expr))
		index++;
	return index;
}

static const struct expr *add_key(struct planner *planner, const struct expr *expr,
                                  struct extent place)
{
	struct plan *plan = planner->plan;
	uint32_t index = find_key(plan, expr);
	if (index == PLAN_COLUMNS_MAX) {
		planner_fail(planner, place, "there may be at most %d keys", PLAN_COLUMNS_MAX);
		return planner_null(planner);
	}
	plan->keys[index] = expr;
	plan->key_count = MAX(plan->key_count, index + 1);
	return planner_make_expr(planner, place, (struct expr){ EXPR_KEY, .index = index });
}

static bool has_aggregate(const struct expr *expr)
{
	return expr && (expr->kind == EXPR_AGGREGATE || has_aggregate(expr->left) ||
	                has_aggregate(expr->right));
}

/* The same expression, of a group's keys in place of a tuple's fields. */
static const struct expr *lift(struct planner *planner, const struct expr *expr,
                               struct extent place, bool may_add_keys)
{
	if (!expr || !expr->stages)
		return expr;
	if (find_key(planner->plan, expr) < planner->plan->key_count ||
	    (may_add_keys && !has_aggregate(expr)))
		return add_key(planner, expr, place);
	if (expr->kind == EXPR_FIELD) {
		struct buffer field = { 0 };
		plan_format_expr(planner->plan, expr, &field);
		planner_fail(planner, place, "%s must be in GroupBy, or inside an aggregate",
		             field.data);
		buffer_free(&field);
		return planner_null(planner);
	}
	struct expr lifted = { EXPR_OPERATION, .op = expr->op };
	lifted.left = lift(planner, expr->left, place, may_add_keys);
	lifted.right = lift(planner, expr->right, place, may_add_keys);
	return planner_make_expr(planner, place, lifted);
}

/* In GroupBy and OrderBy, a column may stand by its name or its number. */
static const struct expr *resolve_reference(struct planner *planner, struct context context,
                                            const struct term *term)
{
	const struct items *columns = &context.scope->query->columns;
	context.sees_columns = true;
	if (term->kind != TERM_CONSTANT)
		return planner_resolve(planner, context, term);

	struct datum constant = term->constant;
	for (size_t i = 0; i < columns->count; i++) {
		struct slice name = columns->items[i].name.text;
		bool is_named =
			name.data && !datum_order(constant, datum_text(name.data, name.length));
		if (is_named || !datum_order(constant, datum_int((int64_t)i + 1))) {
			context.sees_columns = false;
			return planner_resolve(planner, context, columns->items[i].term);
		}
	}
	planner_fail(planner, term->place, "this is neither a field, nor a column of the Select");
	return planner_null(planner);
}

/* As it was written, on one line. */
static const char *heading_of(struct plan *plan, const struct item *item)
{
	if (item->name.text.data)
		return arena_string(&plan->arena, item->name.text);
	struct extent place = item->term->place;
	char *heading = ARENA_NEW(&plan->arena, char, place.end - place.start + 1);
	size_t length = 0;
	for (size_t i = place.start; i < place.end; i++) {
		if (!isspace((unsigned char)plan->text[i]))
			heading[length++] = plan->text[i];
		else if (length && heading[length - 1] != ' ')
			heading[length++] = ' ';
	}
	return heading;
}

static void add_column(struct planner *planner, struct plan_column column, struct extent place)
{
	struct plan *plan = planner->plan;
	if (plan->column_count == PLAN_COLUMNS_MAX)
		planner_fail(planner, place, "there may be at most %d columns", PLAN_COLUMNS_MAX);
	else
		plan->columns[plan->column_count++] = column;
}

/* Without a Select, the columns are the keys and COUNT. */
static void add_keys(struct planner *planner, const struct scope *scope)
{
	const struct query *query = scope->query;
	struct context context = context_of(scope, "GroupBy cannot group by an aggregate");
	for (size_t i = 0; i < query->keys.count; i++) {
		const struct item *item = &query->keys.items[i];
		struct extent place = item->term->place;
		const struct expr *key =
			add_key(planner, resolve_reference(planner, context, item->term), place);
		if (!query->columns.count)
			add_column(planner,
			           (struct plan_column){ heading_of(planner->plan, item), key },
			           place);
	}
	if (query->columns.count)
		return;
	struct plan_column count = { .name = aggregate_name(AGGREGATE_COUNT) };
	count.value = planner_aggregate(planner, context_of(scope, NULL), query->place,
	                                (struct plan_aggregate){ .kind = AGGREGATE_COUNT });
	add_column(planner, count, query->place);
}

static void add_columns(struct planner *planner, const struct scope *scope)
{
	const struct query *query = scope->query;
	for (size_t i = 0; i < query->columns.count; i++) {
		const struct item *item = &query->columns.items[i];
		const struct expr *value =
			planner_resolve(planner, context_of(scope, NULL), item->term);
		value = lift(planner, value, item->term->place, !query->keys.count);
		add_column(planner, (struct plan_column){ heading_of(planner->plan, item), value },
		           item->term->place);
	}
}

void planner_shape_result(struct planner *planner, const struct scope *scope)
{
	struct plan *plan = planner->plan;
	const struct query *query = scope->query;
	add_keys(planner, scope);
	add_columns(planner, scope);

	struct context context = context_of(scope, NULL);
	for (size_t i = 0; i < query->orderings.count; i++) {
		const struct item *item = &query->orderings.items[i];
		plan->orderings[plan->ordering_count++] = (struct plan_ordering){
			resolve_reference(planner, context, item->term),
			item->descends,
		};
	}
	context.sees_columns = true;
	plan->having = planner_conjoin(planner, context, NULL, &query->havings);

	/* Only now are all aggregates known. A mere list may be ordered by anything. */
	plan->lists_tuples = !query->keys.count && !plan->aggregate_count;
	for (size_t i = 0; i < query->orderings.count; i++)
		plan->orderings[i].value =
			lift(planner, plan->orderings[i].value,
		             query->orderings.items[i].term->place, plan->lists_tuples);
	if (plan->having)
		plan->having = lift(planner, plan->having, query->havings.items[0].term->place,
		                    plan->lists_tuples);
	plan->limit = query->limit;
}
