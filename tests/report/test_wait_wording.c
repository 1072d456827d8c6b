/* The sentence that says what a finding's time is spent on. */
#include "base/memory.h"
#include "report/wording.h"
#include "support/unit.h"

static void a_child_is_waited_for_and_holds_no_lock(void **state)
{
	(void)state;
	static const struct {
		const char *call, *expected;
	} cases[] = {
		{ "wait4", "waiting for its child process gzip." },
		{ "waitid", "waiting for its child process gzip." },
		{ "futex", "that gzip holds." },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct wait_summary wait = {
			.kind = WAIT_LOCK,
			.system_call = symbol_of(cases[i].call),
			.blocker.name = SYMBOL("gzip"),
		};
		struct buffer sentence = { 0 };
		wording_wait(&sentence, &wait);
		buffer_append_char(&sentence, '\0');
		CHECK(strstr((const char *)sentence.data, cases[i].expected), cases[i].call);
		buffer_free(&sentence);
	}
}

static void shares_come_largest_first(void **state)
{
	(void)state;
	struct wait_summary wait = {
		.is_from_metrics = true,
		.shares = { [WAIT_CPU] = 0.44, [WAIT_RUNQUEUE] = 0.49 },
	};
	struct buffer line = { 0 };
	wording_wait_shares(&line, &wait);
	assert_string_equal(
		line.data,
		"runqueue, 49%; cpu, 44%; blocked on something that only eBPF can see, 7%");
	buffer_free(&line);
}

static void a_busy_host_does_not_excuse_long_computing(void **state)
{
	(void)state;
	for (int computes = 0; computes <= 1; computes++) {
		struct finding finding = {
			.blamed = { SYMBOL("db"), SYMBOL("sort") },
			.wait = { WAIT_RUNQUEUE, .shares[WAIT_CPU] = computes ? 0.3 : 0.02 },
		};
		struct buffer step = { 0 };
		assert_true(wording_wait_next_step(&step, &finding));
		assert_non_null(strstr(step.data, "processors of db"));
		assert_int_equal(strstr(step.data, "Look into sort too: 30%") != NULL, computes);
		buffer_free(&step);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_is_waited_for_and_holds_no_lock),
		cmocka_unit_test(shares_come_largest_first),
		cmocka_unit_test(a_busy_host_does_not_excuse_long_computing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
