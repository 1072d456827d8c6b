/* The clauses of a query.
 *
 *   script = query { [";"] query }
 *   query  = [name "="] ["Select" ...] "From" source { clause }
 *   clause = "Join" source "On" arrows
 *          | "Where" term
 *          | "Let" name "=" term, ...
 *          | "GroupBy" term, ...
 *          | "Having" term
 *          | "Select" term ["As" name], ...
 *          | "OrderBy" term ["Asc" | "Desc"], ...
 *          | "Limit" count
 *   source = alias "In" origin | origin ["As" alias]
 *   origin = points | choice "(" points ["," count] ")"
 */
#include "query/nearest.h"
#include "query/syntax/parser.h"

#define CHOICE_COUNT_MAX 1000

static const struct chooser {
	const char *name;
	enum choice choice;
	bool takes_count;
} choosers[] = {
	{ "First", CHOICE_FIRST, false },
	{ "FirstN", CHOICE_FIRST, true },
	{ "MostRecent", CHOICE_MOST_RECENT, false },
	{ "MostRecentN", CHOICE_MOST_RECENT, true },
};

static bool has_room(struct parser *parser, size_t count, size_t max, const char *what)
{
	if (count == max)
		parser_fail(parser, parser->next->place, "there may be at most %zu %s", max, what);
	return count < max;
}

static int64_t parse_count(struct parser *parser, int64_t max)
{
	if (parser->next->kind != TOKEN_NUMBER || parser->next->number.type != DATUM_INT)
		parser_fail_expecting(parser, "a whole number");
	const struct token *token = parser_take(parser);
	if (token->number.integer < 1)
		parser_fail(parser, token->place, "the count must be at least 1");
	if (token->number.integer > max)
		parser_fail(parser, token->place, "the count must be at most %lld", (long long)max);
	return token->number.integer;
}

static bool is_at_definition(const struct parser *parser)
{
	const struct token *sign = parser_peek(parser, 1);
	return parser->next->kind == TOKEN_WORD && (token_is(sign, "=") || token_is(sign, ":"));
}

static bool is_after_point(const struct parser *parser)
{
	static const char *const followers[] = { "On", "As", ",", ")", ";" };
	for (size_t i = 0; i < ARRAY_LEN(followers); i++) {
		if (token_is(parser->next, followers[i]))
			return true;
	}
	return parser->next == parser->end || parser_is_at_clause(parser) ||
	       is_at_definition(parser);
}

/* What follows tells a point named "select" from a missing one. */
static struct name parse_point(struct parser *parser)
{
	if (token_is(parser->next, "*"))
		return (struct name){ slice_of("*"), parser_take(parser)->place, true };
	bool is_keyword = parser_is_at_clause(parser);
	struct name name = parse_dotted_name(parser, "a trace point");
	if (name.is_quoted || is_after_point(parser) || token_mistyped_keyword(parser->next))
		return name;
	if (is_keyword)
		parser_fail(parser, name.place, "expected a trace point, not '%.*s'",
		            SLICE_ARGS(name.text));
	parser_fail(
		parser, parser->next->place,
		"unexpected '%.*s'; write 'alias In point', with the point in double quotes if it "
		"has spaces or signs",
		SLICE_ARGS(parser->next->text));
	return name;
}

/* The count of FirstN and MostRecentN may stand anywhere among the points. */
static void parse_points(struct parser *parser, struct source *source, bool wants_count)
{
	do {
		if (wants_count && parser->next->kind == TOKEN_NUMBER) {
			source->choice_count = parse_count(parser, CHOICE_COUNT_MAX);
			wants_count = false;
		} else if (has_room(parser, source->point_count, QUERY_CLAUSES_MAX, "points")) {
			source->points[source->point_count++] = parse_point(parser);
		}
	} while (parser_accept(parser, ","));

	if (wants_count || !source->point_count)
		parser_fail(parser, source->choice_place,
		            "this takes a trace point and a count, as in FirstN(read, 3)");
}

static const struct chooser *parse_chooser(struct parser *parser)
{
	const struct token *token = parser_take(parser);
	struct nearest nearest = { .typed = token->text };
	for (size_t i = 0; i < ARRAY_LEN(choosers); i++) {
		if (token_is(token, choosers[i].name))
			return &choosers[i];
		nearest_offer(&nearest, slice_of(choosers[i].name));
	}
	if (nearest.best.data)
		parser_fail(parser, token->place, "unexpected '%.*s'; did you mean %s?",
		            SLICE_ARGS(token->text), nearest.best.data);
	parser_fail(parser, token->place,
	            "expected First, FirstN, MostRecent or MostRecentN; a trace point with "
	            "parentheses in its name goes in double quotes");
	return choosers;
}

static void parse_origin(struct parser *parser, struct source *source)
{
	if (parser->next->kind != TOKEN_WORD || !token_is(parser_peek(parser, 1), "(")) {
		parse_points(parser, source, false);
		return;
	}
	source->choice_place = parser->next->place;
	const struct chooser *chooser = parse_chooser(parser);
	source->choice = chooser->choice;
	source->choice_count = 1;
	parser_expect(parser, "(");
	parse_points(parser, source, chooser->takes_count);
	parser_expect(parser, ")");
}

static void parse_source(struct parser *parser, struct query *query)
{
	if (!has_room(parser, query->source_count, PLAN_STAGES_MAX, "aliases"))
		return;
	struct source *source = &query->sources[query->source_count++];
	if (token_is(parser_peek(parser, 1), "In")) {
		source->alias = parse_word(parser, "an alias");
		parser_take(parser);
		parse_origin(parser, source);
		return;
	}
	parse_origin(parser, source);
	source->alias =
		parser_accept(parser, "As") ? parse_word(parser, "an alias") : source->points[0];
}

static void parse_chain(struct parser *parser, struct query *query)
{
	struct name before = parse_word(parser, "an alias");
	if (token_is(parser->next, "."))
		parser_fail(parser, parser->next->place,
		            "a Join is on an order, as in: On a -> b; compare fields in Where");
	parser_expect(parser, "->");
	do {
		struct name after = parse_word(parser, "an alias");
		if (has_room(parser, query->arrow_count, QUERY_CLAUSES_MAX, "arrows"))
			query->arrows[query->arrow_count++] = (struct arrow){ before, after };
		before = after;
	} while (parser_accept(parser, "->"));
}

static void parse_join(struct parser *parser, struct query *query)
{
	parse_source(parser, query);
	if (!parser_accept(parser, "On"))
		parser_fail_expecting(parser, "'On' and an order, as in: On a -> b");
	do
		parse_chain(parser, query);
	while (parser_accept(parser, ",") || parser_accept(parser, "And"));
}

static struct item parse_plain(struct parser *parser)
{
	return (struct item){ .term = parse_term(parser) };
}

static struct item parse_let(struct parser *parser)
{
	struct item item = { .name = parse_word(parser, "a name") };
	parser_expect(parser, "=");
	item.term = parse_term(parser);
	return item;
}

static struct item parse_column(struct parser *parser)
{
	if (token_is(parser->next, "*"))
		parser_fail(parser, parser->next->place,
		            "name the fields to select; pythia points lists them");
	struct item item = parse_plain(parser);
	if (parser_accept(parser, "As"))
		item.name = parse_word(parser, "a name for the column");
	return item;
}

static struct item parse_ordering(struct parser *parser)
{
	struct item item = parse_plain(parser);
	item.descends = parser_accept(parser, "Desc") || parser_accept(parser, "Descending");
	if (!item.descends && !parser_accept(parser, "Asc"))
		parser_accept(parser, "Ascending");
	return item;
}

static void parse_items(struct parser *parser, struct items *list,
                        struct item (*parse_item)(struct parser *parser))
{
	do {
		if (has_room(parser, list->count, QUERY_CLAUSES_MAX, "of these"))
			list->items[list->count++] = parse_item(parser);
	} while (parser_accept(parser, ","));
}

/* GroupBy, or Group By. */
static bool accept_by(struct parser *parser, const char *joined, const char *first)
{
	if (token_is(parser->next, first) && token_is(parser_peek(parser, 1), "By"))
		return parser_accept(parser, first) && parser_accept(parser, "By");
	return parser_accept(parser, joined);
}

static bool parse_clause(struct parser *parser, struct query *query)
{
	if (token_is(parser->next, "Select") && query->columns.count)
		parser_fail(parser, parser->next->place, "this query already has a Select");

	if (parser_accept(parser, "Join"))
		parse_join(parser, query);
	else if (parser_accept(parser, "Where"))
		parse_items(parser, &query->conditions, parse_plain);
	else if (parser_accept(parser, "Let"))
		parse_items(parser, &query->lets, parse_let);
	else if (accept_by(parser, "GroupBy", "Group"))
		parse_items(parser, &query->keys, parse_plain);
	else if (parser_accept(parser, "Having"))
		parse_items(parser, &query->havings, parse_plain);
	else if (parser_accept(parser, "Select"))
		parse_items(parser, &query->columns, parse_column);
	else if (accept_by(parser, "OrderBy", "Order"))
		parse_items(parser, &query->orderings, parse_ordering);
	else if (parser_accept(parser, "Limit"))
		query->limit = parse_count(parser, INT64_MAX);
	else
		return false;
	return true;
}

static const struct query *parse_query(struct parser *parser)
{
	struct query *query = ARENA_NEW(parser->arena, struct query, 1);
	query->limit = UINT64_MAX;
	if (is_at_definition(parser)) {
		query->name = parse_word(parser, "a name");
		parser_take(parser);
	}
	if (token_is(parser->next, "Select"))
		parse_clause(parser, query);
	query->place = parser->next->place;
	parser_expect(parser, "From");
	parse_source(parser, query);
	while (parse_clause(parser, query))
		continue;

	bool is_complete = parser_accept(parser, ";") || parser->next == parser->end ||
	                   is_at_definition(parser) || token_is(parser->next, "From");
	if (!is_complete)
		parser_fail_expecting(
			parser, "Join, Where, Let, GroupBy, Having, Select, OrderBy or Limit");
	if (!query->name.text.data && parser->next != parser->end)
		parser_fail(parser, query->place,
		            "a query that another follows needs a name, as in: reads = From ...");
	return query;
}

int script_parse(struct slice text, struct arena *arena, struct script *script,
                 struct query_error *err)
{
	token_list tokens = { 0 };
	int rc = lexer_run(text, arena, &tokens, err);
	if (!rc) {
		struct parser parser = {
			.next = tokens.items,
			.end = vec_last(&tokens),
			.arena = arena,
			.err = err,
		};
		do {
			if (has_room(&parser, script->count, SCRIPT_QUERIES_MAX, "queries"))
				script->queries[script->count++] = parse_query(&parser);
		} while (parser.next != parser.end);
		rc = parser.has_failed ? -EINVAL : 0;
	}
	vec_free(&tokens);
	return rc;
}
