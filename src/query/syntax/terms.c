/* Expressions, by the bindings in operators.c. What SQL spells specially (Is Null, In, Between, Not
 * Like) is made of the plain operations here. */
#include "query/syntax/operators.h"
#include "query/syntax/parser.h"

#define DEPTH_MAX 100

static const struct term *parse_bound(struct parser *parser, unsigned least);

const struct term *parser_make_term(struct parser *parser, size_t start, struct term term)
{
	term.place = (struct extent){ start, MAX(start, parser->taken_end) };
	term.size = 1 + (term.left ? term.left->size : 0) + (term.right ? term.right->size : 0);
	if (term.size > PLAN_TERMS_MAX)
		parser_fail(parser, term.place, "an expression may have at most %d terms",
		            PLAN_TERMS_MAX);
	return arena_duplicate(parser->arena, &term, 1, sizeof(term));
}

static const struct term *operation(struct parser *parser, enum datum_op op,
                                    const struct term *left, const struct term *right)
{
	struct term term = { TERM_OPERATION, .op = op, .left = left, .right = right };
	return parser_make_term(parser, left->place.start, term);
}

static const struct term *negate_if(struct parser *parser, bool negates, const struct term *term)
{
	return negates ? operation(parser, DATUM_NOT, term, NULL) : term;
}

static bool accept_constant(struct parser *parser, struct datum *constant)
{
	const struct token *token = parser->next;
	if (token->kind == TOKEN_NUMBER)
		*constant = token->number;
	else if (token->kind == TOKEN_STRING)
		*constant = datum_text(token->text.data, token->text.length);
	else if (token_is(token, "true") || token_is(token, "false"))
		*constant = datum_bool(token_is(token, "true"));
	else if (!token_is(token, "null"))
		return false;
	parser_take(parser);
	return true;
}

static const struct term *parse_atom(struct parser *parser)
{
	size_t start = parser->next->place.start;
	struct term term = { .kind = TERM_CONSTANT };
	if (parser_accept(parser, "(")) {
		term = *parse_term(parser);
		parser_expect(parser, ")");
	} else if (accept_constant(parser, &term.constant)) {
		term.kind = TERM_CONSTANT;
	} else if (token_is(parser->next, "Distinct")) {
		parser_fail(parser, parser->next->place,
		            "there is no Distinct; GroupBy gives each value once");
	} else if (parser_is_at_clause(parser)) {
		parser_fail_expecting(parser, "a field or a value");
	} else if (token_is(parser_peek(parser, 1), "(")) {
		return parse_call(parser, NULL);
	} else {
		term.kind = TERM_NAME;
		term.name = parse_dotted_name(parser, "a field or a value");
	}
	return parser_make_term(parser, start, term);
}

static const struct term *parse_prefixed(struct parser *parser, enum datum_op op)
{
	size_t start = parser_take(parser)->place.start;
	const struct term *operand = parse_bound(parser, notation_of(op)->binding);
	struct term term = { TERM_OPERATION, .op = op, .left = operand };
	if (operand->kind == TERM_CONSTANT && op == DATUM_NEGATE)
		term = (struct term){ TERM_CONSTANT, .constant = datum_apply(op, operand->constant,
			                                                     term.constant) };
	return parser_make_term(parser, start, term);
}

static const struct term *parse_operand(struct parser *parser)
{
	if (token_is(parser->next, "Not"))
		return parse_prefixed(parser, DATUM_NOT);
	if (token_is(parser->next, "-"))
		return parse_prefixed(parser, DATUM_NEGATE);
	const struct term *term = parse_atom(parser);
	while (parser_is_at_method(parser) && parser_accept(parser, "."))
		term = parse_call(parser, term);
	return term;
}

static const struct term *parse_list(struct parser *parser, const struct term *left)
{
	const struct term *any = NULL;
	parser_expect(parser, "(");
	do {
		const struct term *right = parse_bound(parser, BINDING_SUM);
		const struct term *equal = operation(parser, DATUM_EQUAL, left, right);
		any = any ? operation(parser, DATUM_OR, any, equal) : equal;
	} while (parser_accept(parser, ","));
	parser_expect(parser, ")");
	return parser_make_term(parser, left->place.start, *any);
}

static const struct term *parse_range(struct parser *parser, const struct term *left)
{
	const struct term *low = parse_bound(parser, BINDING_SUM);
	parser_expect(parser, "And");
	const struct term *high = parse_bound(parser, BINDING_SUM);
	return operation(parser, DATUM_AND, operation(parser, DATUM_GREATER_OR_EQUAL, left, low),
	                 operation(parser, DATUM_LESS_OR_EQUAL, left, high));
}

/* Compared with null, all would be null; whoever writes that means Is Null. */
static const struct term *parse_right(struct parser *parser, enum datum_op op,
                                      const struct term *left)
{
	const struct term *right = parse_bound(parser, notation_of(op)->binding + 1);
	bool is_null = right->kind == TERM_CONSTANT && right->constant.type == DATUM_NULL;
	if (is_null && (op == DATUM_EQUAL || op == DATUM_UNEQUAL))
		return negate_if(parser, op == DATUM_UNEQUAL,
		                 operation(parser, DATUM_IS_NULL, left, NULL));
	return operation(parser, op, left, right);
}

/* Returns NULL unless an operator is next whose binding lies in this range. */
static const struct term *parse_binary(struct parser *parser, const struct term *left,
                                       unsigned least, unsigned most)
{
	for (enum datum_op op = 0; op_is_binary(op); op++) {
		const struct notation *notation = notation_of(op);
		if (notation->binding >= least && notation->binding <= most &&
		    parser_accept(parser, notation->spelling))
			return parse_right(parser, op, left);
	}
	return NULL;
}

static const struct term *parse_test(struct parser *parser, const struct term *left)
{
	bool is_about_null = parser_accept(parser, "Is");
	bool negates = parser_accept(parser, "Not");
	const struct term *test = NULL;
	if (is_about_null) {
		parser_expect(parser, "Null");
		test = operation(parser, DATUM_IS_NULL, left, NULL);
	} else if (parser_accept(parser, "In")) {
		test = parse_list(parser, left);
	} else if (parser_accept(parser, "Between")) {
		test = parse_range(parser, left);
	} else {
		test = parse_binary(parser, left, BINDING_COMPARISON, BINDING_COMPARISON);
	}
	if (!test && negates)
		parser_fail_expecting(parser, "In, Between or Like");
	return test ? negate_if(parser, negates, test) : NULL;
}

static bool is_at_comparison(const struct parser *parser)
{
	for (enum datum_op op = DATUM_EQUAL; op <= DATUM_GREATER_OR_EQUAL; op++) {
		if (token_is(parser->next, notation_of(op)->spelling))
			return true;
	}
	return false;
}

static const struct term *parse_longer(struct parser *parser, const struct term *left,
                                       unsigned least)
{
	const struct term *test = least <= BINDING_COMPARISON ? parse_test(parser, left) : NULL;
	if (test && is_at_comparison(parser))
		parser_fail(parser, parser->next->place, "join two comparisons with And");
	return test ?: parse_binary(parser, left, least, BINDING_PRODUCT);
}

static const struct term *parse_bound(struct parser *parser, unsigned least)
{
	if (++parser->depth > DEPTH_MAX)
		parser_fail(parser, parser->next->place, "an expression may nest at most %d deep",
		            DEPTH_MAX);
	const struct term *term = parse_operand(parser);
	for (const struct term *longer = NULL; (longer = parse_longer(parser, term, least));)
		term = longer;
	parser->depth--;
	return term;
}

const struct term *parse_term(struct parser *parser)
{
	return parse_bound(parser, BINDING_OR);
}
