/* Functions and aggregates, under the names that people know them by. */
#include <ctype.h>

#include "query/nearest.h"
#include "query/syntax/operators.h"
#include "query/syntax/parser.h"

#define OPERANDS_MAX 2
#define AGGREGATE(name)                                                                            \
	{                                                                                          \
		TERM_AGGREGATE, .aggregate = AGGREGATE_##name                                      \
	}
#define OPERATION(name)                                                                            \
	{                                                                                          \
		TERM_OPERATION, .op = DATUM_##name                                                 \
	}

static const struct function {
	const char *name;
	struct term term;
	double whole; /* if it is given a quantile: what stands for the greatest value */
} functions[] = {
	{ "COUNT", .term = AGGREGATE(COUNT) },
	{ "SUM", .term = AGGREGATE(SUM) },
	{ "MIN", .term = AGGREGATE(MIN) },
	{ "MAX", .term = AGGREGATE(MAX) },
	{ "AVERAGE", .term = AGGREGATE(AVERAGE) },
	{ "AVG", .term = AGGREGATE(AVERAGE) },
	{ "MEAN", .term = AGGREGATE(AVERAGE) },
	{ "MEDIAN", .term = { TERM_AGGREGATE, .aggregate = AGGREGATE_QUANTILE, .quantile = 0.5 } },
	{ "QUANTILE", .term = AGGREGATE(QUANTILE), .whole = 1 },
	{ "PERCENTILE", .term = AGGREGATE(QUANTILE), .whole = 100 },
	{ "Abs", .term = OPERATION(ABS) },
	{ "Floor", .term = OPERATION(FLOOR) },
	{ "IsNull", .term = OPERATION(IS_NULL) },
	{ "Like", .term = OPERATION(LIKE) },
	{ "Matches", .term = OPERATION(MATCHES) },
	{ "Contains", .term = OPERATION(CONTAINS) },
	{ "StartsWith", .term = OPERATION(STARTS_WITH) },
	{ "EndsWith", .term = OPERATION(ENDS_WITH) },
};

/* P5 is 0.05, P99 is 0.99 and P999 is 0.999. */
static bool read_percentile(struct slice name, double *quantile)
{
	int64_t number = 0;
	if (name.length < 2 || name.length > 8 || toupper((unsigned char)name.data[0]) != 'P' ||
	    !slice_to_int(slice_range(name, 1, name.length), &number) || number < 0)
		return false;
	double whole = 100;
	for (size_t length = 3; length < name.length && number != 100; length++)
		whole *= 10;
	*quantile = (double)number / whole;
	return true;
}

static struct function find_function(struct parser *parser, struct name name)
{
	struct function percentile = { "P99", .term = AGGREGATE(QUANTILE) };
	if (read_percentile(name.text, &percentile.term.quantile))
		return percentile;
	struct nearest nearest = { .typed = name.text };
	for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
		if (slice_is_nocase(name.text, functions[i].name))
			return functions[i];
		nearest_offer(&nearest, slice_of(functions[i].name));
	}
	parser_fail(parser, name.place, "there is no function %.*s%s", SLICE_ARGS(name.text),
	            nearest_hint(&nearest, parser->arena));
	return functions[0];
}

static size_t parse_operands(struct parser *parser, const struct term **operands, size_t count)
{
	parser_expect(parser, "(");
	if (!parser_accept(parser, "*") && !token_is(parser->next, ")")) {
		do
			operands[count++] = parse_term(parser);
		while (count < OPERANDS_MAX && parser_accept(parser, ","));
	}
	parser_expect(parser, ")");
	return count;
}

/* The number may come first. A percentile below 1 is surely meant as a share. */
static void take_quantile(struct parser *parser, struct term *term, double whole)
{
	const struct term *given = term->right;
	if (given->kind != TERM_CONSTANT && term->left->kind == TERM_CONSTANT) {
		given = term->left;
		term->left = term->right;
	}
	term->right = NULL;

	struct datum number = datum_number(given->constant);
	double value = number.type == DATUM_REAL ? number.real : (double)number.integer;
	if (number.type == DATUM_NULL || value < 0 || value > whole)
		parser_fail(parser, given->place, "expected a number from 0 to %g", whole);
	term->quantile = value < 1 ? value : value / whole;
}

const struct term *parse_call(struct parser *parser, const struct term *first)
{
	struct name name = parse_word(parser, "a field or a value");
	struct function function = find_function(parser, name);
	const struct term *operands[OPERANDS_MAX] = { first };
	size_t count = parse_operands(parser, operands, first != NULL);

	struct term term = function.term;
	term.left = operands[0];
	term.right = operands[1];
	bool takes_two = term.kind == TERM_OPERATION ? op_is_binary(term.op) : function.whole > 0;
	bool counts_tuples =
		term.kind == TERM_AGGREGATE && term.aggregate == AGGREGATE_COUNT && !count;
	if (count != 1U + takes_two && !counts_tuples)
		parser_fail(parser, name.place, "%.*s takes %s", SLICE_ARGS(name.text),
		            takes_two ? "two operands" : "one operand");
	else if (function.whole > 0 && term.left && term.right)
		take_quantile(parser, &term, function.whole);
	return parser_make_term(parser, first ? first->place.start : name.place.start, term);
}
