#include "support/unit.h"

#include "config/config.h"

static struct pattern *compile(const char *text)
{
	struct pattern *pattern = NULL;
	struct error err;
	if (pattern_compile(slice_of(text), &pattern, &err))
		fail_msg("%s", err.message);
	return pattern;
}

TEST(a_pattern_must_match_the_whole_name)
{
	static const struct {
		const char *pattern, *name;
		bool want;
	} cases[] = {
		{ "query", "query", true },
		{ "query", "query_plan", false },
		{ "query", "subquery", false },
		{ "query", "query\n", false },
		{ "query", "Query", false },
		{ "(?i)query", "Query", true },
		{ "get|get_all", "get_all", true },
		{ "get|put", "get_all", false },
		{ "(GET|PUT) /v(\\d+)/.*?", "PUT /v2/users", true },
		{ "SELECT.*", "SELECT 1\nFROM t", true },
		{ "caf.", "café", true },
		{ "(?!health).*", "healthz", false },
		{ ".*", "", true },
		{ "(a+)+b|a*c", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaac",
		  true }, /* by backtracking, never */
		{ "(a+)+b|a*c", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaacc", false },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct pattern *pattern = compile(cases[i].pattern);
		bool matches = pattern_matches(pattern, slice_of(cases[i].name));
		CHECK(matches == cases[i].want, cases[i].pattern);
		pattern_free(pattern);
	}
}

TEST(a_bad_pattern_is_quoted_with_the_place_and_the_cause)
{
	struct pattern *pattern = NULL;
	struct error err;
	assert_int_equal(pattern_compile(slice_of("get(all"), &pattern, &err), -EINVAL);
	assert_string_equal(err.message, "regular expression 'get(all', at offset 7: "
	                                 "missing closing parenthesis");
	assert_null(pattern);
}

TEST(a_point_is_named_with_or_without_its_service)
{
	static const struct {
		const char *pattern, *glob;
		bool want;
	} cases[] = {
		{ "query", "query", true }, { "db:query", "db:query", true },
		{ "db:.*", "db:*", true },  { "qu.*", "qu*", true },
		{ "db", "db", false },      { "web:query", "web:query", false },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct config config = config_default();
		vec_push(&config.ignored, compile("other"));
		vec_push(&config.ignored, compile(cases[i].pattern));
		vec_push(&config.pinned, symbol_of(cases[i].glob));
		vec_push(&config.pinned, SYMBOL("other"));

		const struct symbol *service = SYMBOL("db");
		const struct symbol *name = SYMBOL("query");
		CHECK(patterns_name_point(&config.ignored, service, name) == cases[i].want,
		      cases[i].pattern);
		CHECK(globs_name_point(&config.pinned, service, name) == cases[i].want,
		      cases[i].glob);
		config_free(&config);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pattern_must_match_the_whole_name),
		cmocka_unit_test(a_bad_pattern_is_quoted_with_the_place_and_the_cause),
		cmocka_unit_test(a_point_is_named_with_or_without_its_service),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
