#include "query/query.h"
#include "support/unit.h"

static struct catalogue make_catalogue(bool is_live)
{
	static const char *const points[][4] = {
		{ "A", "x", "user" },
		{ "B", "y", "http.status", "return" },
		{ "C", "x", "host", "my field" },
		{ "Disk.read", "bytes" },
		{ "select", "limit" },
		{ "GET /a*", "time" },
	};
	struct catalogue catalogue = { .is_live = is_live };
	for (size_t i = 0; i < ARRAY_LEN(points); i++) {
		struct catalogue_point *point =
			catalogue_add(&catalogue, symbol_of(points[i][0]), NULL);
		for (size_t j = 1; j < ARRAY_LEN(points[i]) && points[i][j]; j++)
			catalogue_add_export(&catalogue, point, symbol_of(points[i][j]));
	}
	return catalogue;
}

static void outline_expr(const struct plan *plan, const char *label, const struct expr *expr,
                         struct buffer *out)
{
	if (!expr)
		return;
	buffer_printf(out, "%s", label);
	plan_format_expr(plan, expr, out);
}

static void outline_stage(const struct plan *plan, const struct plan_stage *stage,
                          struct buffer *out)
{
	buffer_printf(out, "%s", stage->alias);
	for (uint32_t i = 0; i < stage->point_count; i++)
		buffer_printf(out, "%s%s", stage->points[i].is_glob ? "~" : ":",
		              stage->points[i].name->text);
	if (stage->choice != CHOICE_ALL)
		buffer_printf(out, " %s %u", stage->choice == CHOICE_FIRST ? "first" : "last",
		              stage->choice_count);
	outline_expr(plan, " if ", stage->filter, out);
	if (stage->next != STAGE_NONE)
		buffer_printf(out, " -> %s", plan->stages[stage->next].alias);
	buffer_printf(out, "; ");
}

static void outline_plan(const struct plan *plan, struct buffer *out)
{
	for (uint32_t i = 0; i < plan->stage_count; i++)
		outline_stage(plan, &plan->stages[i], out);
	for (uint32_t i = 0; i < plan->column_count; i++)
		outline_expr(plan, i ? ", " : "", plan->columns[i].value, out);
	for (uint32_t i = 0; !plan->lists_tuples && i < plan->key_count; i++)
		outline_expr(plan, " by ", plan->keys[i], out);
	outline_expr(plan, " having ", plan->having, out);
	for (uint32_t i = 0; i < plan->ordering_count; i++)
		outline_expr(plan, plan->orderings[i].descends ? " down " : " up ",
		             plan->orderings[i].value, out);
	if (plan->limit != UINT64_MAX)
		buffer_printf(out, " limit %d", (int)plan->limit);
	vec_for_each(warning, &plan->warnings.texts)
		buffer_printf(out, " [%s]", *warning);
}

/* The outline of its plan; or the text at its error, and the message. */
static struct buffer outline(const char *text, bool is_live)
{
	struct catalogue catalogue = make_catalogue(is_live);
	struct buffer out = { 0 };
	struct plan *plan = NULL;
	struct query_error err;
	if (query_plan(text, &catalogue, &plan, &err))
		buffer_printf(&out, "<%.*s> %s", (int)(err.place.end - err.place.start),
		              text + err.place.start, err.cause.message);
	else
		outline_plan(plan, &out);
	plan_free(plan);
	catalogue_free(&catalogue);
	return out;
}

struct row {
	const char *text, *want;
};

/* A `want` that ends in dots need only be the start. */
static void check(const char *text, const char *want, bool is_live)
{
	struct buffer got = outline(text, is_live);
	bool is_start = slice_ends_with(slice_of(want), "...");
	if (is_start ? strncmp(got.data, want, strlen(want) - 3) != 0 : strcmp(got.data, want) != 0)
		fail_msg("%.200s\n     gives %.300s\nand not %s", text, got.data, want);
	buffer_free(&got);
}

static void check_rows(const struct row *rows, size_t count, bool is_live)
{
	for (size_t i = 0; i < count; i++)
		check(rows[i].text, rows[i].want, is_live);
}

TEST(test_sources_and_arrows)
{
	static const struct row rows[] = {
		{ "From a In A", "a:A; COUNT" },
		{ "FROM a in A, Disk.read # both\n// of them", "a:A:Disk.read; COUNT" },
		{ "From a In 'Disk.*'", "a~Disk.*; COUNT" },
		{ "From a In select Select a.limit", "a:select; a.limit" },
		{ "From a In A # an old line end\rLimit 1", "a:A; COUNT limit 1" },
		{ "From a In *", "a~*; COUNT" },
		{ "From a In “GET /a*”", "a:GET /a*; COUNT" },
		{ "Select SUM(bytes) From Disk.read", "Disk.read:Disk.read; SUM(Disk.read.bytes)" },
		{ "From A As a Join B On a -> B", "a:A -> B; B:B; COUNT" },
		{ "From b In B Join a In First(A) On a → b", "a:A first 1 -> b; b:B; COUNT" },
		{ "From a In MostRecent(A, C) Join b In B On a->b",
		  "a:A:C last 1 -> b; b:B; COUNT" },
		{ "From b In B Join a In FirstN(A, 3) On a -> b", "a:A first 3 -> b; b:B; COUNT" },
		{ "From b In B Join a In mostrecentn(3, A) On a -> b",
		  "a:A last 3 -> b; b:B; COUNT" },
		{ "From c In C Join b In B On b -> c Join a In A On a -> b",
		  "a:A -> b; b:B -> c; c:C; COUNT" },
		{ "From c In C Join b In B On b -> c Join a In A On a -> c",
		  "b:B -> c; a:A -> c; c:C; COUNT" },
		{ "From a In A Join b In B On a -> b Join c In C On a -> b -> c",
		  "a:A -> b; b:B -> c; c:C; COUNT" },
	};
	check_rows(rows, ARRAY_LEN(rows), false);
}

TEST(test_expressions)
{
	static const struct row rows[] = {
		{ "1 + 2 * 3 - (4 - 5) % -a.x", "1 + 2 * 3 - (4 - 5) % -a.x" },
		{ "(a.x + 1) * 2.5e3 / -2", "(a.x + 1) * 2500 / -2" },
		{ "a.duration > 1.5ms || a.duration ≤ 500ns",
		  "a.duration > 1500 Or a.duration <= 0.5" },
		{ "a.time – 1", "a.timestamp - 1" },
		{ "x == 1 && !(x <> 2) or true", "a.x = 1 And Not (a.x != 2) Or true" },
		{ "Not x = 1 And (x = 2 Or x = 3)", "Not (a.x = 1) And (a.x = 2 Or a.x = 3)" },
		{ "x Is Null, x is not null, x = null, x != null",
		  "IsNull(a.x), Not IsNull(a.x), IsNull(a.x), Not IsNull(a.x)" },
		{ "x In (1, 'a'), x Not In (2)", "a.x = 1 Or a.x = \"a\", Not (a.x = 2)" },
		{ "x Between 1 And 2 And true", "a.x >= 1 And a.x <= 2 And true" },
		{ "user Not Like 'a%', user matches 'a\\\"*'",
		  "Not (a.user Like \"a%\"), a.user Matches \"a\\\"*\"" },
		{ "a.user.Contains('b'), EndsWith(user, 'c')",
		  "a.user Contains \"b\", a.user EndsWith \"c\"" },
		{ "floor(abs(x))", "Floor(Abs(a.x))" },
		{ "COUNT, count(), Count(*), COUNT(a), COUNT(x)",
		  "COUNT, COUNT, COUNT, COUNT, COUNT(a.x)" },
		{ "AVG(x), Average(x), mean(x), MAX(x) - MIN(x)",
		  "AVERAGE(a.x), AVERAGE(a.x), AVERAGE(a.x), MAX(a.x) - MIN(a.x)" },
		{ "MEDIAN(x), P5(x), p99(x)",
		  "QUANTILE(a.x, 0.5), QUANTILE(a.x, 0.05), QUANTILE(a.x, 0.99)" },
		{ "P999(x), P100(x)", "QUANTILE(a.x, 0.999), QUANTILE(a.x, 1)" },
		{ "QUANTILE(0.9, x), PERCENTILE(x, 90)", "QUANTILE(a.x, 0.9), QUANTILE(a.x, 0.9)" },
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		char text[200];
		char want[200];
		snprintf(want, sizeof(want), "a:A; %s", rows[i].want);
		snprintf(text, sizeof(text), "From a In A Select %s", rows[i].text);
		check(text, want, false);
		snprintf(text, sizeof(text), "From a In A Select %s", rows[i].want);
		check(text, want, false);
	}
}

TEST(test_names_and_clauses)
{
	static const struct row rows[] = {
		{ "From c In C Select c.host, c.attr.host, c.'my field'",
		  "c:C; c.host, c.attr.host, c.\"my field\"" },
		{ "From b In B Join a In A On a -> b Select http.status, user",
		  "a:A -> b; b:B; b.http.status, a.user" },
		{ "From g In 'GET /a*' Select g.time", "g:GET /a*; g.time" },
		{ "From a In A Group By a.user", "a:A; a.user, COUNT by a.user" },
		{ "From a In A Select a.user, SUM(a.x)", "a:A; a.user, SUM(a.x) by a.user" },
		{ "From a In A Select x + 1 GroupBy x Where x > 0 Where x < 9",
		  "a:A if a.x > 0 And a.x < 9; a.x + 1 by a.x" },
		{ "From a In A Let x = x * 2, sum = SUM(x) Select sum / COUNT",
		  "a:A; SUM(a.x * 2) / COUNT" },
		{ "From a In A Where x > 5 Select x / 2 As x, COUNT GroupBy x",
		  "a:A if a.x > 5; a.x / 2, COUNT by a.x / 2" },
		{ "From a In A Select user, COUNT As n GroupBy 1 Having n > 2 Order By n Desc, 1 "
		  "Limit 3",
		  "a:A; a.user, COUNT by a.user having COUNT > 2 down COUNT up a.user limit 3" },
		{ "From a In A Select a.user OrderBy a.x Descending", "a:A; a.user down a.x" },
		{ "q = From b In B Join a In A On a -> b Where a.x > 1 Select b.y - a.x As d, "
		  "a.user;"
		  "From c In C Join p In First(q) On p -> c Select p.d, p.user, p.host",
		  "p.a:A -> p.b; p.b:B first 1 if p.a.x > 1 -> c; c:C; p.b.y - p.a.x, p.a.user, "
		  "p.b.host" },
		{ "Q8: From a In A Where x > 1 Select x * 2\nFrom m In Q8 Where m < 9 Select "
		  "AVERAGE(m)",
		  "m.a:A if m.a.x > 1 And m.a.x * 2 < 9; AVERAGE(m.a.x * 2)" },
		{ "q = From a In A; From b In B",
		  "b:B; COUNT [the query q is not used; only the last one is run]" },
	};
	check_rows(rows, ARRAY_LEN(rows), false);
}

TEST(test_mistakes_in_names)
{
	static const struct row rows[] = {
		{ "", "<> expected 'From', but the query ends" },
		{ "Form a In A", "<Form> unexpected 'Form'; did you mean From?" },
		{ "From a In A gropby a.x", "<gropby> unexpected 'gropby'; did you mean GroupBy?" },
		{ "From a In Select a.x", "<Select> expected a trace point, not 'Select'" },
		{ "From a In my-point", "<-> unexpected '-'; write 'alias In point'..." },
		{ "From a In 'A", "<'A> this text lacks its closing '" },
		{ "From a In Disk.raed",
		  "<Disk.raed> no trace point is named \"Disk.raed\"; did you mean Disk.read?" },
		{ "From a In read",
		  "<read> no trace point is named \"read\"; did you mean Disk.read?" },
		{ "From a In 'zzzz*'",
		  "<'zzzz*'> no trace point matches \"zzzz*\"; there are A, B, C..." },
		{ "From a In A Select a.usr", "<usr> a has no field usr; did you mean user?" },
		{ "From a In A Select a.procname",
		  "<procname> a has no field procname; did you mean procName?" },
		{ "From a In A Select usr", "<usr> nothing is named usr; did you mean user?" },
		{ "From incr In A Select inc.x",
		  "<inc> there is no alias inc; did you mean incr?" },
		{ "From a In A Where a.user = robert", "<robert> nothing is named robert; write a "
		                                       "field as alias.field, and text in quotes" },
		{ "From a In A Let unused = a.nothing", "<nothing> a has no field nothing..." },
		{ "From a In A Join c In C On a -> c Select x",
		  "<x> several aliases have this field; write c.x" },
		{ "From a In A Select a", "<a> this is an alias..." },
	};
	check_rows(rows, ARRAY_LEN(rows), false);
}

TEST(test_mistakes_in_expressions)
{
	static const struct row rows[] = {
		{ "From a In A Select *", "<*> name the fields..." },
		{ "From a In A Select SUMM(x)",
		  "<SUMM> there is no function SUMM; did you mean SUM?" },
		{ "From a In A Select SUM()", "<SUM> SUM takes one operand" },
		{ "From a In A Select COUNT(Distinct x)", "<Distinct> there is no Distinct..." },
		{ "From a In A Select Distinct x", "<Distinct> there is no Distinct..." },
		{ "From a In A Select QUANTILE(x, 99)", "<99> expected a number from 0 to 1" },
		{ "From a In A Select SUM(MAX(x))",
		  "<MAX(x)> an aggregate cannot stand inside another" },
		{ "From a In A Where COUNT > 1",
		  "<COUNT> Where comes before the aggregates; use Having" },
		{ "From a In A Where 1 < x < 3", "<<> join two comparisons with And" },
		{ "From a In A Where x > 5parsecs", "<5parsecs> expected a number..." },
		{ "From a In A GroupBy user Select x + 1",
		  "<x + 1> a.x must be in GroupBy, or inside an aggregate" },
		{ "From a In A Select x OrderBy 2",
		  "<2> this is neither a field, nor a column of the Select" },
		{ "From a In A Select x Select x", "<Select> this query already has a Select" },
	};
	check_rows(rows, ARRAY_LEN(rows), false);
}

TEST(test_mistakes_in_joins)
{
	static const struct row rows[] = {
		{ "From a In First(A)",
		  "<First> this chooses among what happened before another alias..." },
		{ "From b In B Join a In Frist(A) On a -> b",
		  "<Frist> unexpected 'Frist'; did you mean First?" },
		{ "From b In B Join a In FirstN(A) On a -> b",
		  "<FirstN> this takes a trace point and a count..." },
		{ "From b In B Join a In FirstN(A, 0) On a -> b",
		  "<0> the count must be at least 1" },
		{ "From b In B Join a In A", "<> expected 'On'..." },
		{ "From b In B Join a In A On a.x = b.y",
		  "<.> a Join is on an order, as in: On a -> b; compare fields in Where" },
		{ "From b In B Join b In A On b -> b", "<b> the alias b is already taken" },
		{ "From b In B Join a In A On a -> b -> a",
		  "<b -> a> b cannot happen before itself" },
		{ "From a In A Join b In B On a -> b Join c In C On a -> c",
		  "<a -> c> a already comes before another..." },
		{ "From a In A Join b In B On a -> b Join c In C On a -> b",
		  "<c> no arrow connects c with a" },
		{ "From a In A From b In B",
		  "<From> a query that another follows needs a name..." },
		{ "q = From a In A Select SUM(x); From p In q",
		  "<SUM(x)> a query that another uses cannot group..." },
		{ "q = From a In A; From p In q, B",
		  "<q> a named query cannot be part of a union" },
		{ "q = From a In A Select x As size; From p In q Select p.sise",
		  "<sise> q has no column sise; did you mean size?" },
	};
	check_rows(rows, ARRAY_LEN(rows), false);
}

TEST(test_a_live_plan_warns)
{
	static const struct row rows[] = {
		{ "From a In Disk.raed Select a.z",
		  "a:Disk.raed; a.z [so far, no trace point is named \"Disk.raed\"; did you mean "
		  "Disk.read?]" },
		{ "From a In A Select a.usr",
		  "a:A; a.usr [so far, a has no field usr; did you mean user?]" },
		{ "From a In A Join b In B On a -> b Select a.duration",
		  "a:A -> b; b:B; a.duration [a.duration is known only when a ends..." },
		{ "From b In B Join a In A On b -> a Select b.return",
		  "b:B -> a; a:A; b.return [b.return is known only when b ends..." },
		{ "From a In A Join b In B On a -> b Let unused = a.duration Select b.duration",
		  "a:A -> b; b:B; b.duration" },
	};
	check_rows(rows, ARRAY_LEN(rows), true);
}

/* Each # in a piece stands for its number, and each @ for the one before. */
static void append_pieces(struct buffer *text, const char *piece, int count)
{
	for (int i = 1; i <= count; i++) {
		for (const char *at = piece; *at; at++) {
			if (*at == '#' || *at == '@')
				buffer_printf(text, "%d", i - (*at == '@'));
			else
				buffer_append_char(text, *at);
		}
	}
}

TEST(test_too_large_a_query_is_refused)
{
	static const struct {
		const char *start, *piece;
		int count;
		const char *want;
	} cases[] = {
		{ "From a In A Select ", "(", 5000, "nest at most 100 deep" },
		{ "From a In A Select ", "-", 5000, "nest at most 100 deep" },
		{ "From a In A Select x", "+x", 5000, "at most 512 terms" },
		{ "From a In A Select x", ".Abs()", 5000, "at most 512 terms" },
		{ "From a In A Let v0 = x", ", v# = v@ + v@", 30, "at most 512 terms" },
		{ "From a In A Select x", ", x", 40, "at most 32" },
		{ "From a In A Select 1", " + a.f#", 40, "at most 32 fields" },
		{ "From a In A Select 1", " + SUM(#)", 40, "at most 32 aggregates" },
		{ "From a0 In A", " Join a# In A On a# -> a@", 20, "at most 16 aliases" },
		{ "q0 = From a In A", "; q# = From a In q@ Join b In q@ On a -> b", 30,
		  "at most 16 aliases" },
		{ "From a In A", "        ", 9000, "at most 65536 bytes" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer text = { 0 };
		buffer_append(&text, slice_of(cases[i].start));
		append_pieces(&text, cases[i].piece, cases[i].count);
		struct buffer got = outline(text.data, true);
		CHECK(strstr(got.data, cases[i].want), cases[i].piece);
		buffer_free(&got);
		buffer_free(&text);
	}
}

/* Under the sanitizers, this also shows that no half of a query leads the planner astray. */
TEST(test_a_query_with_a_piece_missing_is_planned_or_placed)
{
	static const char whole[] = "q = From a In A, 'C' Where x Not In (1, -2.5) Select x As v; "
				    "From b In B Join p In "
				    "FirstN(q, 2) On p → b Let w = Abs(p.v) GroupBy w Select w, "
				    "QUANTILE(b.y, 0.5) OrderBy 2";
	size_t planned = 0;
	for (size_t start = 0; start < sizeof(whole); start++) {
		for (size_t end = start; end < sizeof(whole); end++) {
			char text[sizeof(whole)];
			snprintf(text, sizeof(text), "%.*s%s", (int)start, whole, whole + end);
			struct plan *plan = NULL;
			struct query_error err;
			if (query_plan(text, NULL, &plan, &err))
				CHECK(err.place.start <= err.place.end &&
				              err.place.end <= strlen(text),
				      text);
			planned += plan != NULL;
			plan_free(plan);
		}
	}
	assert_true(planned > sizeof(whole));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_sources_and_arrows),
		cmocka_unit_test(test_expressions),
		cmocka_unit_test(test_names_and_clauses),
		cmocka_unit_test(test_mistakes_in_names),
		cmocka_unit_test(test_mistakes_in_expressions),
		cmocka_unit_test(test_mistakes_in_joins),
		cmocka_unit_test(test_a_live_plan_warns),
		cmocka_unit_test(test_too_large_a_query_is_refused),
		cmocka_unit_test(test_a_query_with_a_piece_missing_is_planned_or_placed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
