#include "query/syntax/parser.h"

#include "base/text.h"
#include "query/nearest.h"

#define SHOWN_BYTES_MAX 60

static const char *const clause_words[] = {
	"From", "Join", "Where", "Let", "GroupBy", "Having", "Select", "OrderBy", "Limit",
};

bool token_is(const struct token *token, const char *spelling)
{
	return (token->kind == TOKEN_WORD || token->kind == TOKEN_SIGN) &&
	       slice_is_nocase(token->text, spelling);
}

const struct token *parser_peek(const struct parser *parser, size_t ahead)
{
	return parser->next + MIN(ahead, (size_t)(parser->end - parser->next));
}

const struct token *parser_take(struct parser *parser)
{
	const struct token *token = parser->next;
	parser->next = parser_peek(parser, 1);
	parser->taken_end = token->place.end;
	return token;
}

bool parser_accept(struct parser *parser, const char *spelling)
{
	return token_is(parser->next, spelling) && parser_take(parser);
}

void parser_expect(struct parser *parser, const char *spelling)
{
	if (!parser_accept(parser, spelling))
		parser_fail_expecting(parser, arena_printf(parser->arena, "'%s'", spelling));
}

void parser_fail(struct parser *parser, struct extent place, const char *format, ...)
{
	if (parser->has_failed)
		return;
	va_list arguments;
	va_start(arguments, format);
	query_fail(parser->err, place, "%s", arena_vprintf(parser->arena, format, arguments));
	va_end(arguments);
	parser->has_failed = true;
	parser->next = parser->end;
}

const char *token_mistyped_keyword(const struct token *token)
{
	static const char *const operators[] = { "Like", "Matches", "Contains", "StartsWith",
		                                 "EndsWith" };
	struct nearest nearest = { .typed = token->text };
	for (size_t i = 0; i < ARRAY_LEN(clause_words); i++)
		nearest_offer(&nearest, slice_of(clause_words[i]));
	for (size_t i = 0; i < ARRAY_LEN(operators); i++)
		nearest_offer(&nearest, slice_of(operators[i]));
	bool is_mistyped = token->kind == TOKEN_WORD && token->text.length > 3 &&
	                   nearest.distance && nearest.distance * 2 <= token->text.length;
	return is_mistyped ? nearest.best.data : NULL;
}

void parser_fail_expecting(struct parser *parser, const char *what)
{
	const struct token *token = parser->next;
	const char *keyword = token_mistyped_keyword(token);
	struct slice found = utf8_truncate(token->text, SHOWN_BYTES_MAX);
	if (token->kind == TOKEN_END)
		parser_fail(parser, token->place, "expected %s, but the query ends", what);
	else if (keyword)
		parser_fail(parser, token->place, "unexpected '%.*s'; did you mean %s?",
		            SLICE_ARGS(found), keyword);
	else
		parser_fail(parser, token->place, "expected %s, not '%.*s'", what,
		            SLICE_ARGS(found));
}

bool parser_is_at_clause(const struct parser *parser)
{
	for (size_t i = 0; i < ARRAY_LEN(clause_words); i++) {
		if (token_is(parser->next, clause_words[i]))
			return !token_is(parser_peek(parser, 1), ".");
	}
	return (token_is(parser->next, "Group") || token_is(parser->next, "Order")) &&
	       token_is(parser_peek(parser, 1), "By");
}

bool parser_is_at_method(const struct parser *parser)
{
	return token_is(parser->next, ".") && token_is(parser_peek(parser, 2), "(");
}

struct name parse_word(struct parser *parser, const char *what)
{
	if (parser->next->kind != TOKEN_WORD && parser->next->kind != TOKEN_STRING)
		parser_fail_expecting(parser, what);
	const struct token *token = parser_take(parser);
	return (struct name){ token->text, token->place, token->kind == TOKEN_STRING };
}

struct name parse_dotted_name(struct parser *parser, const char *what)
{
	struct name name = parse_word(parser, what);
	struct buffer text = { 0 };
	buffer_append(&text, name.text);
	while (!parser_is_at_method(parser) && parser_accept(parser, ".")) {
		struct name part = parse_word(parser, "a name after the dot");
		buffer_printf(&text, ".%.*s", SLICE_ARGS(part.text));
		name.place.end = part.place.end;
		name.is_quoted |= part.is_quoted;
	}
	name.text = slice_of(arena_string(parser->arena, buffer_slice(&text)));
	buffer_free(&text);
	return name;
}
