#include "query/plan.h"

#include "base/memory.h"

static const char *const field_names[] = {
	[FIELD_SERVICE] = "service",
	[FIELD_HOST] = "host",
	[FIELD_PID] = "pid",
	[FIELD_PROC_NAME] = "procName",
	[FIELD_TIMESTAMP] = "timestamp",
	[FIELD_DURATION] = "duration",
	[FIELD_TRACEPOINT] = "tracepoint",
};

const char *field_kind_name(enum field_kind kind)
{
	return kind < ARRAY_LEN(field_names) ? field_names[kind] : NULL;
}

enum field_kind field_kind_named(struct slice name)
{
	for (enum field_kind kind = FIELD_SERVICE; field_kind_name(kind); kind++) {
		if (slice_is(name, field_kind_name(kind)))
			return kind;
	}
	return FIELD_ATTRIBUTE;
}

const char *aggregate_name(enum aggregate_kind kind)
{
	static const char *const names[] = {
		[AGGREGATE_COUNT] = "COUNT",     [AGGREGATE_SUM] = "SUM",
		[AGGREGATE_MIN] = "MIN",         [AGGREGATE_MAX] = "MAX",
		[AGGREGATE_AVERAGE] = "AVERAGE", [AGGREGATE_QUANTILE] = "QUANTILE",
	};
	return names[kind];
}

bool plan_point_matches(const struct plan_point *point, const struct symbol *name)
{
	if (!point->is_glob)
		return point->name == name;
	return datum_is_true(datum_apply(DATUM_MATCHES, datum_text(name->text, name->length),
	                                 datum_text(point->name->text, point->name->length)));
}

bool plan_stage_matches(const struct plan_stage *stage, const struct symbol *point)
{
	for (uint32_t i = 0; i < stage->point_count; i++) {
		if (plan_point_matches(&stage->points[i], point))
			return true;
	}
	return false;
}

bool plan_same_expr(const struct expr *a, const struct expr *b)
{
	if (!a || !b || a == b)
		return a == b;
	return a->kind == b->kind && a->stage == b->stage && a->index == b->index &&
	       a->op == b->op && datum_order(a->constant, b->constant) == 0 &&
	       plan_same_expr(a->left, b->left) && plan_same_expr(a->right, b->right);
}

struct datum expr_evaluate(const struct expr *expr,
                           struct datum (*read)(const struct expr *leaf, const void *context),
                           const void *context)
{
	if (expr->kind == EXPR_CONSTANT)
		return expr->constant;
	if (expr->kind != EXPR_OPERATION)
		return read(expr, context);
	struct datum left = expr_evaluate(expr->left, read, context);
	struct datum right = { 0 };
	if (expr->right)
		right = expr_evaluate(expr->right, read, context);
	return datum_apply(expr->op, left, right);
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	warnings_free(&plan->warnings);
	arena_free(&plan->arena);
	free(plan);
}
