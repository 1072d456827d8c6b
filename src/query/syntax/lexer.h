/* Cuts a query into tokens. Keywords are only words: the parser knows them by their place. */
#pragma once

#include "advice/datum.h"
#include "base/arena.h"
#include "base/vec.h"
#include "query/error.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_STRING,
	TOKEN_NUMBER,
	TOKEN_SIGN,
};

struct token {
	enum token_kind kind;
	struct extent place;
	struct slice text; /* of a string, what it stands for; of a sign, its usual spelling */
	struct datum number;
};

typedef VEC(struct token) token_list;

/* The last token is TOKEN_END. They borrow from the text and the arena. */
int lexer_run(struct slice text, struct arena *arena, token_list *tokens, struct query_error *err);

/* Whether a name can be written without quotes. */
bool lexer_is_plain_name(struct slice name);
