/* What the library must not do to the process around it. */
#include "rig.h"

#define INTERRUPTED_REQUESTS 300

TEST(errno_is_kept)
{
	assert_string_equal(play("keep_errno"), "errno kept");
	rig_switch("renamed", "inner", true, 0);
	rig_switch("renamed", "string", true, 0);
	assert_string_equal(play("keep_errno"), "errno kept");
	assert_string_equal(rig_finish(), "served; served(inner[string=text])");
}

TEST(requests_make_no_system_call_and_allocate_nothing)
{
	rig_switch_all_on(0);
	const char *answer = play("without_system_calls");
	if (strcmp(answer, "no seccomp") == 0) {
		print_message("this kernel has no seccomp filters\n");
		skip();
	}
	assert_string_equal(answer, "done");
	rig_finish();
	assert_true(rig.seen.usage.records > 1000);
}

/* A handler that interrupts the library drops its span, and that request is set aside. */
TEST(a_signal_handler_never_garbles_a_trace)
{
	rig_switch_all_on(0);
	play("interrupted %d", INTERRUPTED_REQUESTS);
	assert_null(strchr(rig_finish(), '?'));
	assert_true(rig.traces.count == INTERRUPTED_REQUESTS || rig.seen.usage.dropped);
	vec_for_each(trace, &rig.traces) {
		int handlers = 0;
		for (uint32_t i = 0; i < trace->span_count; i++)
			handlers += trace->spans[i].name == SYMBOL("handler");
		assert_int_equal(handlers, 1);
	}
	vec_for_each(warning, &rig.warnings.texts)
		assert_null(strstr(*warning, "overwrote"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(errno_is_kept),
		WITH_RIG(requests_make_no_system_call_and_allocate_nothing),
		WITH_RIG(a_signal_handler_never_garbles_a_trace),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
