/* The parser's position among the tokens. After the first error it stands at the end, and further
 * errors are ignored, so the grammar need not check each step. */
#pragma once

#include "query/syntax/lexer.h"
#include "query/syntax/tree.h"

struct parser {
	const struct token *next, *end;
	size_t taken_end; /* where the last token that was taken ends */
	unsigned depth;
	bool has_failed;
	struct arena *arena;
	struct query_error *err;
};

/* `spelling` is a sign, or a keyword in any case. */
bool token_is(const struct token *token, const char *spelling);
const char *token_mistyped_keyword(const struct token *token); /* what was meant; or NULL */

const struct token *parser_peek(const struct parser *parser, size_t ahead);
const struct token *parser_take(struct parser *parser);
bool parser_accept(struct parser *parser, const char *spelling); /* takes it if it is next */
void parser_expect(struct parser *parser, const char *spelling);

__attribute__((format(printf, 3, 4))) void parser_fail(struct parser *parser, struct extent place,
                                                       const char *format, ...);
/* Fails at the next token, and suggests a keyword if it looks like one. */
void parser_fail_expecting(struct parser *parser, const char *what);

/* Whether the next token is a keyword that ends whatever comes before it. */
bool parser_is_at_clause(const struct parser *parser);
bool parser_is_at_method(const struct parser *parser); /* such as .Contains( */

struct name parse_word(struct parser *parser, const char *what);
struct name parse_dotted_name(struct parser *parser, const char *what);

/* Terms are never NULL, even after an error. */
const struct term *parse_term(struct parser *parser);
/* Of the function or aggregate that is named next. `first` is what stands before a method's dot,
 * or NULL. */
const struct term *parse_call(struct parser *parser, const struct term *first);
/* Completes a term that began at `start`, and ends with the last token taken. */
const struct term *parser_make_term(struct parser *parser, size_t start, struct term term);
