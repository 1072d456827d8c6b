/* The sentences of a finding that a variable explains. */
#include "base/memory.h"
#include "report/wording.h"
#include "support/unit.h"

TEST(a_value_without_a_name_is_told_by_its_function)
{
	static const struct {
		const char *variable, *owner, *cause, *next_step;
	} cases[] = {
		{ "return", "fetch", "when the result of fetch is 7", "the result of fetch." },
		{ "return", "scan", "when its result is 7", "the result of scan." },
		{ "arg2", "fetch", "when arg2 of fetch is 7", "decides arg2 of fetch." },
		{ "rows", "fetch", "when rows is 7", "decides rows." },
	};
	struct frame scan = { SYMBOL("db"), SYMBOL("scan") };
	struct frame fetch = { SYMBOL("db"), SYMBOL("fetch") };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct finding finding = {
			.kind = FINDING_VARIANCE,
			.group = SYMBOL("db SELECT"),
			.place.operation = scan,
			.blamed = scan,
			.after = fetch,
			.before = fetch,
			.variables = { { .name = symbol_of(cases[i].variable),
			                 .source = VARIABLE_ATTRIBUTE,
			                 .owner = { scan.service, symbol_of(cases[i].owner) },
			                 .explained = 1 } },
			.variable_count = 1,
			.bins = { { .label = "7" } },
			.bin_count = 1,
		};
		struct buffer text = { 0 };
		wording_cause(&text, &finding);
		wording_next_step(&text, &finding);
		CHECK(strstr(text.data, "scan, between calls of fetch, takes"), text.data);
		CHECK(strstr(text.data, cases[i].cause), text.data);
		CHECK(strstr(text.data, cases[i].next_step), text.data);
		buffer_free(&text);
	}
}

TEST(where_only_contention_makes_a_call_the_holder_is_the_next_step)
{
	struct frame lock = { SYMBOL("shop"), SYMBOL("lock_contended") };
	struct finding finding = {
		.kind = FINDING_VARIANCE,
		.place.operation = lock,
		.blamed = lock,
		.wait = { .kind = WAIT_LOCK, .blocker.name = SYMBOL("janitor") },
		.variables = { { .source = VARIABLE_REPEATS, .owner = lock, .explained = 1 } },
		.variable_count = 1,
		.bins = { { .label = "0" }, { .label = "1" } },
		.bin_count = 2,
	};
	struct buffer text = { 0 };
	wording_next_step(&text, &finding);
	CHECK(strstr(text.data, "have janitor hold it for less time"), text.data);
	buffer_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_without_a_name_is_told_by_its_function),
		cmocka_unit_test(where_only_contention_makes_a_call_the_holder_is_the_next_step),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
