/* Makes terms into expressions, and collects the aggregates among them. */
#include "query/planning/planner.h"

struct context context_of(const struct scope *scope, const char *bars_aggregates)
{
	return (struct context){ scope, scope->query->lets.count, false, bars_aggregates };
}

static void fail_as_too_large(struct planner *planner, struct extent place)
{
	planner_fail(planner, place,
	             "an expression may have at most %d terms, with what its names stand for",
	             PLAN_TERMS_MAX);
}

const struct expr *planner_make_expr(struct planner *planner, struct extent place, struct expr expr)
{
	expr.terms = 1;
	const struct expr *operands[] = { expr.left, expr.right };
	for (size_t i = 0; i < ARRAY_LEN(operands) && operands[i]; i++) {
		expr.terms += operands[i]->terms;
		expr.stages |= operands[i]->stages;
	}
	if (expr.terms > PLAN_TERMS_MAX)
		fail_as_too_large(planner, place);
	return arena_duplicate(&planner->plan->arena, &expr, 1, sizeof(expr));
}

const struct expr *planner_null(struct planner *planner)
{
	return planner_make_expr(planner, (struct extent){ 0 },
	                         (struct expr){ .kind = EXPR_CONSTANT });
}

static bool is_same_aggregate(const struct plan_aggregate *a, const struct plan_aggregate *b)
{
	return a->kind == b->kind && a->quantile == b->quantile &&
	       plan_same_expr(a->operand, b->operand);
}

const struct expr *planner_aggregate(struct planner *planner, struct context context,
                                     struct extent place, struct plan_aggregate aggregate)
{
	struct plan *plan = planner->plan;
	uint32_t index = 0;
	while (index < plan->aggregate_count &&
	       !is_same_aggregate(&plan->aggregates[index], &aggregate))
		index++;
	if (context.bars_aggregates)
		planner_fail(planner, place, "%s", context.bars_aggregates);
	if (index == PLAN_COLUMNS_MAX)
		planner_fail(planner, place, "there may be at most %d aggregates",
		             PLAN_COLUMNS_MAX);
	if (planner->has_failed)
		return planner_null(planner);
	plan->aggregates[index] = aggregate;
	plan->aggregate_count = MAX(plan->aggregate_count, index + 1);
	return planner_make_expr(planner, place, (struct expr){ EXPR_AGGREGATE, .index = index });
}

static bool counts_tuples(const struct query *query, const struct term *term)
{
	const struct term *operand = term->left;
	return !operand || (term->aggregate == AGGREGATE_COUNT && operand->kind == TERM_NAME &&
	                    query_find_alias(query, operand->name.text) < query->source_count);
}

static const struct expr *resolve_aggregate(struct planner *planner, struct context context,
                                            const struct term *term)
{
	struct plan_aggregate aggregate = { term->aggregate, .quantile = term->quantile };
	struct context inner = context;
	inner.bars_aggregates = "an aggregate cannot stand inside another";
	inner.sees_columns = false;
	if (!counts_tuples(context.scope->query, term))
		aggregate.operand = planner_resolve(planner, inner, term->left);
	return planner_aggregate(planner, context, term->place, aggregate);
}

static const struct expr *resolve_by_kind(struct planner *planner, struct context context,
                                          const struct term *term)
{
	if (term->kind == TERM_NAME)
		return planner_resolve_name(planner, context, term->name);
	if (term->kind == TERM_AGGREGATE)
		return resolve_aggregate(planner, context, term);

	struct expr expr = { EXPR_CONSTANT, .constant = term->constant };
	if (expr.constant.type == DATUM_TEXT)
		expr.constant.text =
			arena_string(&planner->plan->arena,
		                     (struct slice){ expr.constant.text, expr.constant.length });
	if (term->kind == TERM_OPERATION) {
		expr = (struct expr){ EXPR_OPERATION, .op = term->op };
		expr.left = planner_resolve(planner, context, term->left);
		expr.right = term->right ? planner_resolve(planner, context, term->right) : NULL;
	}
	return planner_make_expr(planner, term->place, expr);
}

const struct expr *planner_resolve(struct planner *planner, struct context context,
                                   const struct term *term)
{
	if (planner->depth == PLAN_TERMS_MAX)
		fail_as_too_large(planner, term->place);
	if (planner->has_failed)
		return planner_null(planner);
	planner->depth++;
	const struct expr *expr = resolve_by_kind(planner, context, term);
	planner->depth--;
	return expr;
}

const struct expr *planner_conjoin(struct planner *planner, struct context context,
                                   const struct expr *earlier, const struct items *conditions)
{
	const struct expr *all = earlier;
	for (size_t i = 0; i < conditions->count; i++) {
		const struct term *term = conditions->items[i].term;
		const struct expr *next = planner_resolve(planner, context, term);
		struct expr both = { EXPR_OPERATION, .op = DATUM_AND, .left = all, .right = next };
		all = all ? planner_make_expr(planner, term->place, both) : next;
	}
	return all;
}

void planner_check(struct planner *planner, struct context context, const struct term *term)
{
	struct plan *plan = planner->plan;
	uint32_t aggregate_count = plan->aggregate_count;
	uint32_t field_counts[PLAN_STAGES_MAX];
	for (size_t i = 0; i < PLAN_STAGES_MAX; i++)
		field_counts[i] = plan->stages[i].field_count;
	planner_resolve(planner, context, term);
	for (size_t i = 0; i < PLAN_STAGES_MAX; i++)
		plan->stages[i].field_count = field_counts[i];
	plan->aggregate_count = aggregate_count;
}
