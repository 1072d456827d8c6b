#include "query/syntax/lexer.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

struct lexer {
	struct slice text;
	size_t at;
	struct arena *arena;
	struct query_error *err;
};

static struct slice rest_of(const struct lexer *lexer)
{
	return slice_range(lexer->text, lexer->at, lexer->text.length);
}

static unsigned char byte_at(struct slice text, size_t index)
{
	return index < text.length ? text.data[index] : 0;
}

static bool skip(struct lexer *lexer, const char *prefix)
{
	bool is_there = slice_starts_with(rest_of(lexer), prefix);
	lexer->at += is_there ? strlen(prefix) : 0;
	return is_there;
}

static bool ends_line(unsigned char byte)
{
	return !byte || byte == '\n' || byte == '\r';
}

static void skip_blanks(struct lexer *lexer)
{
	for (;;) {
		if (skip(lexer, "#") || skip(lexer, "//")) {
			while (!ends_line(byte_at(lexer->text, lexer->at)))
				lexer->at++;
		} else if (isspace(byte_at(lexer->text, lexer->at))) {
			lexer->at++;
		} else if (!skip(lexer, "\u00a0") && !skip(lexer, "\ufeff")) {
			return;
		}
	}
}

static bool starts_word(unsigned char byte)
{
	return isalpha(byte) || byte == '_' || byte == '$';
}

/* C++'s `::` is part of a word. */
static size_t word_length(struct slice text)
{
	size_t length = 0;
	while (starts_word(byte_at(text, length)) || (length && isdigit(byte_at(text, length)))) {
		length++;
		if (byte_at(text, length) == ':' && byte_at(text, length + 1) == ':' &&
		    starts_word(byte_at(text, length + 2)))
			length += 2;
	}
	return length;
}

bool lexer_is_plain_name(struct slice name)
{
	for (;;) {
		size_t length = word_length(name);
		if (!length || byte_at(name, length) != '.')
			return length && length == name.length;
		name = slice_range(name, length + 1, name.length);
	}
}

static size_t skip_digits(struct slice text, size_t at)
{
	while (isdigit(byte_at(text, at)))
		at++;
	return at;
}

static size_t decimal_length(struct slice text)
{
	size_t length = skip_digits(text, 0);
	if (byte_at(text, length) == '.' && isdigit(byte_at(text, length + 1)))
		length = skip_digits(text, length + 1);
	if (tolower(byte_at(text, length)) != 'e')
		return length;
	size_t digits = length + 1;
	digits += byte_at(text, digits) == '+' || byte_at(text, digits) == '-';
	return isdigit(byte_at(text, digits)) ? skip_digits(text, digits) : length;
}

static bool to_number(struct slice text, bool has_unit, struct datum *out)
{
	int64_t integer = 0;
	double real = 0;
	if (has_unit && duration_parse(text, &integer))
		*out = datum_microseconds(integer);
	else if (!has_unit && slice_to_int(text, &integer))
		*out = datum_int(integer);
	else if (!has_unit && slice_to_double(text, &real) && isfinite(real))
		*out = datum_real(real);
	else
		return false;
	return true;
}

static int read_number(struct lexer *lexer, struct token *token)
{
	lexer->at += decimal_length(rest_of(lexer));
	size_t digits_end = lexer->at;
	skip(lexer, "µ");
	lexer->at += word_length(rest_of(lexer));

	struct extent place = { token->place.start, lexer->at };
	token->kind = TOKEN_NUMBER;
	token->text = slice_range(lexer->text, place.start, place.end);
	if (to_number(token->text, lexer->at > digits_end, &token->number))
		return 0;
	return query_fail(lexer->err, place, "expected a number such as 42, 1.5e6 or 250ms");
}

/* A backslash takes the next character as it is, but for \n and \t. */
static int read_string(struct lexer *lexer, struct token *token, const char *closing)
{
	struct buffer text = { 0 };
	bool is_closed = false;
	while (!(is_closed = skip(lexer, closing))) {
		bool is_escaped = skip(lexer, "\\");
		char byte = (char)byte_at(lexer->text, lexer->at);
		if (ends_line(byte))
			break;
		if (is_escaped && (byte == 'n' || byte == 't'))
			byte = byte == 'n' ? '\n' : '\t';
		buffer_append_char(&text, byte);
		lexer->at++;
	}
	token->kind = TOKEN_STRING;
	token->text = slice_of(arena_string(lexer->arena, buffer_slice(&text)));
	buffer_free(&text);

	struct extent place = { token->place.start, lexer->at };
	if (!is_closed)
		return query_fail(lexer->err, place, "this text lacks its closing %s", closing);
	if (!utf8_is_valid(token->text))
		return query_fail(lexer->err, place, "this text is not valid UTF-8");
	return 0;
}

/* Typeset signs are read too, since queries get pasted from papers and chats. */
static int read_sign(struct lexer *lexer, struct token *token)
{
	static const struct {
		const char *written, *meant;
	} signs[] = {
		{ "->", "->" },  { "→", "->" },  { "==", "=" },  { "!=", "!=" }, { "<>", "!=" },
		{ "≠", "!=" },   { "<=", "<=" }, { "≤", "<=" },  { ">=", ">=" }, { "≥", ">=" },
		{ "&&", "And" }, { "||", "Or" }, { "!", "Not" }, { "–", "-" },   { "−", "-" },
	};
	token->kind = TOKEN_SIGN;
	for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
		if (skip(lexer, signs[i].written)) {
			token->text = slice_of(signs[i].meant);
			return 0;
		}
	}

	uint32_t code_point = 0;
	size_t length = utf8_decode(rest_of(lexer), &code_point);
	token->text = slice_range(rest_of(lexer), 0, MAX(length, 1));
	lexer->at += token->text.length;
	if (strchr("()+-*/%<>=,.:;", token->text.data[0]))
		return 0;
	return query_fail(lexer->err, (struct extent){ token->place.start, lexer->at },
	                  "unexpected '%.*s'; a name with such a character goes in double quotes",
	                  SLICE_ARGS(token->text));
}

static int read_token(struct lexer *lexer, struct token *token)
{
	static const char *const quotes[][2] = {
		{ "\"", "\"" },
		{ "'", "'" },
		{ "“", "”" },
		{ "‘", "’" },
	};
	for (size_t i = 0; i < ARRAY_LEN(quotes); i++) {
		if (skip(lexer, quotes[i][0]))
			return read_string(lexer, token, quotes[i][1]);
	}
	if (isdigit(byte_at(lexer->text, lexer->at)))
		return read_number(lexer, token);

	size_t length = word_length(rest_of(lexer));
	if (!length)
		return read_sign(lexer, token);
	token->kind = TOKEN_WORD;
	token->text = slice_range(rest_of(lexer), 0, length);
	lexer->at += length;
	return 0;
}

int lexer_run(struct slice text, struct arena *arena, token_list *tokens, struct query_error *err)
{
	struct lexer lexer = { .text = text, .arena = arena, .err = err };
	size_t end = 0;
	for (skip_blanks(&lexer); lexer.at < text.length; skip_blanks(&lexer)) {
		struct token token = { .place.start = lexer.at };
		int rc = read_token(&lexer, &token);
		if (rc)
			return rc;
		token.place.end = end = lexer.at;
		vec_push(tokens, token);
	}
	vec_push(tokens, (struct token){ .place = { end, end }, .text = slice_of("") });
	return 0;
}
