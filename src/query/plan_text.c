/* Writes parts of a plan back as the text of a query. */
#include <inttypes.h>

#include "query/plan.h"
#include "query/syntax/lexer.h"
#include "query/syntax/operators.h"

static void format_quoted(struct slice text, struct buffer *out)
{
	buffer_append_char(out, '"');
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '"' || text.data[i] == '\\')
			buffer_append_char(out, '\\');
		buffer_append_char(out, text.data[i]);
	}
	buffer_append_char(out, '"');
}

void plan_format_name(struct slice name, struct buffer *out)
{
	if (lexer_is_plain_name(name))
		buffer_append(out, name);
	else
		format_quoted(name, out);
}

void plan_format_field(const struct plan_field *field, struct buffer *out)
{
	struct slice name = symbol_slice(field->name);
	if (field_kind_named(name) != field->kind || slice_starts_with(name, ATTRIBUTE_PREFIX))
		buffer_printf(out, ATTRIBUTE_PREFIX);
	plan_format_name(name, out);
}

static void format_constant(struct datum constant, struct buffer *out)
{
	if (constant.type == DATUM_TEXT)
		format_quoted((struct slice){ constant.text, constant.length }, out);
	else if (constant.type == DATUM_INT)
		buffer_printf(out, "%" PRId64, constant.integer);
	else if (constant.type == DATUM_REAL)
		buffer_printf(out, "%.15g", constant.real);
	else if (constant.type == DATUM_BOOL)
		buffer_printf(out, "%s", constant.integer ? "true" : "false");
	else
		buffer_printf(out, "null");
}

static void format_aggregate(const struct plan *plan, const struct plan_aggregate *aggregate,
                             struct buffer *out)
{
	buffer_printf(out, "%s", aggregate_name(aggregate->kind));
	if (!aggregate->operand)
		return;
	buffer_append_char(out, '(');
	plan_format_expr(plan, aggregate->operand, out);
	if (aggregate->kind == AGGREGATE_QUANTILE)
		buffer_printf(out, ", %.15g", aggregate->quantile);
	buffer_append_char(out, ')');
}

/* In parentheses, unless it binds at least as tightly as `least`. */
static void format_operand(const struct plan *plan, const struct expr *expr, unsigned least,
                           struct buffer *out)
{
	if (expr->kind == EXPR_KEY)
		expr = plan->keys[expr->index];
	bool is_loose = expr->kind == EXPR_OPERATION && notation_of(expr->op)->binding < least;
	buffer_printf(out, "%s", is_loose ? "(" : "");
	plan_format_expr(plan, expr, out);
	buffer_printf(out, "%s", is_loose ? ")" : "");
}

static void format_operation(const struct plan *plan, const struct expr *expr, struct buffer *out)
{
	const struct notation *notation = notation_of(expr->op);
	if (expr->right) {
		format_operand(plan, expr->left, notation->binding, out);
		buffer_printf(out, " %s ", notation->spelling);
		format_operand(plan, expr->right, notation->binding + 1, out);
	} else if (notation->binding == BINDING_CALL) {
		buffer_printf(out, "%s(", notation->spelling);
		plan_format_expr(plan, expr->left, out);
		buffer_append_char(out, ')');
	} else {
		buffer_printf(out, "%s", notation->spelling);
		format_operand(plan, expr->left, BINDING_CALL, out);
	}
}

void plan_format_expr(const struct plan *plan, const struct expr *expr, struct buffer *out)
{
	switch (expr->kind) {
	case EXPR_CONSTANT:
		format_constant(expr->constant, out);
		break;
	case EXPR_FIELD:
		buffer_printf(out, "%s.", plan->stages[expr->stage].alias);
		plan_format_field(&plan->stages[expr->stage].fields[expr->index], out);
		break;
	case EXPR_OPERATION:
		format_operation(plan, expr, out);
		break;
	case EXPR_KEY:
		plan_format_expr(plan, plan->keys[expr->index], out);
		break;
	case EXPR_AGGREGATE:
		format_aggregate(plan, &plan->aggregates[expr->index], out);
		break;
	}
}
