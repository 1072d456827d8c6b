#include "support/unit.h"

#include "sketch.h"
#include "trace/condition.h"

static bool holds(const char *text, const struct trace *trace, uint32_t root)
{
	struct condition condition;
	struct error err;
	if (condition_parse(slice_of(text), &condition, &err))
		fail_msg("%s: %s", text, err.message);
	return condition_holds(&condition, trace, root);
}

TEST(a_condition_asks_about_the_root_or_any_span)
{
	static const struct {
		const char *text;
		bool want;
	} cases[] = {
		{ "duration=2us", true },
		{ "duration>2us", false },
		{ "duration>=2us", true },
		{ "duration<2us", false },
		{ "duration <= 0.002 ms", true },
		{ "duration!=2us", false },
		{ "error=true", false },
		{ "error=false", true },
		{ "status>=500", true },
		{ "status<200", false },
		{ "status==200", true },
		{ "status=5*", true },
		{ "status!=200", false },
		{ "status!=404", true },
		{ "service=db", true },
		{ "host.name=db-*", true },
		{ "host=web-*", false },
		{ "host>7", false },
		{ "operation = 'query'", true },
		{ "sql=\"id>=7\"", true },
		{ "sql>0", false },
		{ "absent=*", false },
		{ "absent!=x", true },
	};
	struct sketch sketch = { 0 };
	const struct trace *trace = sketch_trace(
		&sketch, "r 0-2000, status=200, host=7; lost>orphan 0-1, status=404;"
			 "r>query 1-9, error, service=db, host=db-2, status=503, sql=id>=7");
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(holds(cases[i].text, trace, 0) == cases[i].want, cases[i].text);

	assert_true(holds("error=true", trace, 1));
	assert_true(holds("duration=8ns", trace, 1));
	assert_false(holds("status=200", trace, 1));
	sketch_free(&sketch);
}

TEST(typed_values_compare_without_losing_digits)
{
	const struct attribute attributes[] = {
		attribute_int(SYMBOL("user"), 9007199254740993), /* 2^53 + 1 */
		attribute_double(SYMBOL("load"), 0.5),
		attribute_bool(SYMBOL("cached"), true),
	};
	struct sketch sketch = { 0 };
	struct trace *trace = sketch_trace(&sketch, "r 0-9");
	trace->spans[0].attributes = (struct attributes){ attributes, ARRAY_LEN(attributes) };
	assert_true(holds("user=9007199254740993", trace, 0));
	assert_false(holds("user=9007199254740992", trace, 0));
	assert_true(holds("load=0.50", trace, 0));
	assert_true(holds("cached=true", trace, 0));
	sketch_free(&sketch);
}

TEST(a_malformed_condition_says_what_is_expected)
{
	static const struct {
		const char *text, *want;
	} cases[] = {
		{ "", "expected a name" },      { "status", "expected a name" },
		{ " =5", "expected a name" },   { "duration>200", "needs a unit" },
		{ "user>ann", "only numbers" }, { "status<=", "only numbers" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct condition condition;
		struct error err = { 0 };
		int rc = condition_parse(slice_of(cases[i].text), &condition, &err);
		CHECK(rc == -EINVAL && strstr(err.message, cases[i].want), cases[i].text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_condition_asks_about_the_root_or_any_span),
		cmocka_unit_test(typed_values_compare_without_losing_digits),
		cmocka_unit_test(a_malformed_condition_says_what_is_expected),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
