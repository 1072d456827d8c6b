#include "trace/condition.h"

#include "base/text.h"
#include "base/units.h"
#include "base/vec.h"
#include "trace/naming.h"

static struct slice unquoted(struct slice text)
{
	bool is_quoted = text.length >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
	                 text.data[text.length - 1] == text.data[0];
	return is_quoted ? slice_range(text, 1, text.length - 1) : text;
}

static bool split_at_operator(struct slice text, struct condition *out)
{
	static const struct {
		const char *text;
		enum comparator comparison;
	} operators[] = {
		{ "==", COMPARISON_EQUAL },         { "!=", COMPARISON_NOT_EQUAL },
		{ "<=", COMPARISON_LESS_OR_EQUAL }, { ">=", COMPARISON_GREATER_OR_EQUAL },
		{ "=", COMPARISON_EQUAL },          { "<", COMPARISON_LESS },
		{ ">", COMPARISON_GREATER },
	};
	for (size_t at = 0; at < text.length; at++) {
		for (size_t i = 0; i < ARRAY_LEN(operators); i++) {
			if (!slice_starts_with(slice_range(text, at, text.length),
			                       operators[i].text))
				continue;
			struct slice value =
				slice_range(text, at + strlen(operators[i].text), text.length);
			out->key = symbol_intern(slice_trim(slice_range(text, 0, at)));
			out->value = symbol_intern(unquoted(slice_trim(value)));
			out->comparison = operators[i].comparison;
			return out->key->length > 0;
		}
	}
	return false;
}

const char *condition_operator(const struct condition *condition)
{
	static const char *const operators[] = {
		[COMPARISON_EQUAL] = "=",   [COMPARISON_NOT_EQUAL] = "!=",
		[COMPARISON_LESS] = "<",    [COMPARISON_LESS_OR_EQUAL] = "<=",
		[COMPARISON_GREATER] = ">", [COMPARISON_GREATER_OR_EQUAL] = ">=",
	};
	return operators[condition->comparison];
}

static bool is_ordering(const struct condition *condition)
{
	return condition->comparison > COMPARISON_NOT_EQUAL;
}

int condition_parse(struct slice text, struct condition *out, struct error *err)
{
	*out = (struct condition){ 0 };
	if (!split_at_operator(text, out))
		return error_set(err, -EINVAL,
		                 "expected a name, one of = != < <= > >=, and a value");

	struct slice value = symbol_slice(out->value);
	if (out->key == SYMBOL("duration")) {
		int64_t duration_ns = 0;
		if (!duration_parse(value, &duration_ns))
			return error_set(err, -EINVAL, "a duration needs a unit, as in 200ms");
		out->number = (double)duration_ns;
		out->is_number = true;
		return 0;
	}
	if (out->key == SYMBOL("error") && !slice_is(value, "true") && !slice_is(value, "false"))
		return error_set(err, -EINVAL, "error is true or false");
	out->is_number = slice_to_double(value, &out->number);
	if (!out->is_number && is_ordering(out))
		return error_set(err, -EINVAL, "only numbers can be compared with < and >");
	return 0;
}

/* Treats != as =, which the caller negates once for the whole request. */
static bool number_matches(const struct condition *condition, double number)
{
	switch (condition->comparison) {
	case COMPARISON_LESS:
		return number < condition->number;
	case COMPARISON_LESS_OR_EQUAL:
		return number <= condition->number;
	case COMPARISON_GREATER:
		return number > condition->number;
	case COMPARISON_GREATER_OR_EQUAL:
		return number >= condition->number;
	default:
		return number == condition->number;
	}
}

static bool value_matches(const struct condition *condition, const struct attribute *attribute)
{
	if (!attribute)
		return false;
	double number = 0;
	if (is_ordering(condition) || (condition->is_number && attribute->type == VALUE_DOUBLE))
		return attribute_to_number(attribute, &number) && number_matches(condition, number);

	/* As text, because a double would confuse ids of more than 53 bits. */
	struct buffer text = { 0 };
	attribute_format(attribute, &text);
	bool matches = name_matches(condition->value->text, buffer_slice(&text).data);
	buffer_free(&text);
	return matches;
}

const struct symbol *condition_field(const struct span *span, const struct symbol *key)
{
	if (key == SYMBOL("service") || key == SYMBOL("service.name"))
		return span->resource->service;
	if (key == SYMBOL("host") || key == SYMBOL("host.name"))
		return span->resource->host;
	return key == SYMBOL("operation") ? span->name : NULL;
}

/* People paste names from reports, where ids are templated. */
static bool matches_template(const struct condition *condition, const struct span *span)
{
	if (condition->key != SYMBOL("operation") || !strchr(condition->value->text, '{'))
		return false;
	struct naming naming = { 0 };
	bool matches = name_matches(condition->value->text, naming_operation(&naming, span)->text);
	naming_free(&naming);
	return matches;
}

static bool span_matches(const struct condition *condition, const struct span *span)
{
	if (matches_template(condition, span))
		return true;
	const struct symbol *field = condition_field(span, condition->key);
	if (field && !is_ordering(condition) && name_matches(condition->value->text, field->text))
		return true;
	return value_matches(condition, attributes_find(span->attributes, condition->key)) ||
	       value_matches(condition,
	                     attributes_find(span->resource->attributes, condition->key));
}

static bool request_matches(const struct condition *condition, const struct span *root)
{
	if (condition->key == SYMBOL("duration"))
		return number_matches(condition, (double)span_duration_ns(root));
	if (condition->key == SYMBOL("error")) {
		struct attribute failed = attribute_bool(NULL, root->status == SPAN_STATUS_ERROR);
		return value_matches(condition, &failed);
	}
	for (uint32_t i = 0; i <= root->descendants; i++) {
		if (span_matches(condition, root + i))
			return true;
	}
	return false;
}

bool condition_holds(const struct condition *condition, const struct trace *trace, uint32_t root)
{
	bool negated = condition->comparison == COMPARISON_NOT_EQUAL;
	return request_matches(condition, &trace->spans[root]) != negated;
}
