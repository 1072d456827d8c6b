#include "binary/fixture.h"

/* Position-independent; with .plt.sec and packed relocations; and at a fixed address. */
static const char *const programs[] = { "hazards-pie", "hazards-modern", "hazards-fixed" };

struct expectation {
	const char *function;
	enum obstacle obstacle;
	uint8_t length;
};

static void check_window(struct window window, const struct expectation *expected)
{
	if (window.obstacle != expected->obstacle)
		fail_msg("%s: %s", expected->function, obstacle_text(window.obstacle));
	CHECK(window.obstacle || window.length == expected->length, expected->function);
}

static void check_calls(const struct expectation *cases, size_t count)
{
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		for (size_t j = 0; j < count; j++) {
			const struct call_site *site =
				last_site(open_fixture(programs[i]), cases[j].function);
			check_window(site->window, &cases[j]);
			CHECK(site->window.obstacle ||
			              site->window.start + site->window.length == site->end,
			      cases[j].function);
		}
	}
}

TEST(a_window_ends_with_its_call)
{
	static const struct expectation cases[] = {
		{ "direct", OBSTACLE_NONE, 5 },
		{ "long_indirect", OBSTACLE_NONE, 6 },
		{ "short_indirect", OBSTACLE_NONE, 5 },
		{ "after_branch", OBSTACLE_NONE, 7 },
		{ "skips_lock", OBSTACLE_NONE, 5 },
		{ "across_pages", OBSTACLE_CROSSES_PAGE, 0 },
	};
	check_calls(cases, ARRAY_LEN(cases));
}

TEST(a_short_call_takes_only_what_can_move)
{
	static const struct expectation cases[] = {
		{ "first", OBSTACLE_NO_ROOM, 0 },
		{ "after_call", OBSTACLE_UNMOVABLE, 0 },
		{ "after_syscall", OBSTACLE_UNMOVABLE, 0 },
		{ "after_endbr", OBSTACLE_UNMOVABLE, 0 },
		{ "after_padding", OBSTACLE_UNMOVABLE, 0 },
		{ "after_return", OBSTACLE_UNMOVABLE, 0 },
		{ "below_stack", OBSTACLE_UNMOVABLE, 0 },
		{ "moves_below_stack", OBSTACLE_UNMOVABLE, 0 },
	};
	check_calls(cases, ARRAY_LEN(cases));
}

TEST(nothing_may_enter_a_window)
{
	static const char *const names[] = { "by_branch",   "by_stranger", "by_address",
		                             "by_pointer",  "by_table",    "by_sum",
		                             "by_exception" };
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		check_calls(&(struct expectation){ names[i], OBSTACLE_BRANCH_TARGET, 0 }, 1);
	assert_int_equal(last_site(open_fixture("hazards-fixed"), "by_immediate")->window.obstacle,
	                 OBSTACLE_BRANCH_TARGET);
}

TEST(callees_that_would_notice_are_refused)
{
	static const struct expectation cases[] = {
		{ "calls_setjmp", OBSTACLE_RETURNS_TWICE, 0 },
		{ "calls_vfork", OBSTACLE_RETURNS_TWICE, 0 },
		{ "calls_dlsym", OBSTACLE_READS_RETURN_ADDRESS, 0 },
		{ "calls_wrapper", OBSTACLE_READS_RETURN_ADDRESS, 0 },
		{ "calls_next", OBSTACLE_READS_RETURN_ADDRESS, 0 },
		{ "calls_thunk", OBSTACLE_READS_RETURN_ADDRESS, 0 },
		{ "calls_peeker", OBSTACLE_READS_RETURN_ADDRESS, 0 },
	};
	check_calls(cases, ARRAY_LEN(cases));
}

TEST(a_function_that_holds_data_is_refused)
{
	static const char *const names[] = { "holds_garbage", "holds_constant", "out_of_step" };
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		check_calls(&(struct expectation){ names[i], OBSTACLE_UNDECODABLE, 0 }, 1);
}

TEST(imports_are_named_however_they_are_called)
{
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		struct module *module = open_fixture(programs[i]);
		assert_ptr_equal(last_site(module, "through_plt")->import, SYMBOL("puts"));
		assert_ptr_equal(last_site(module, "through_got")->import, SYMBOL("getpid"));
		assert_ptr_equal(last_site(module, "through_plt_got")->import, SYMBOL("getpid"));
		assert_int_equal(last_site(module, "through_plt")->target, 0);
		assert_null(last_site(module, "direct")->import);
		assert_int_equal(last_site(module, "direct")->target,
		                 function_named(module, "main")->start);
	}
}

TEST(tail_calls_are_sites_and_switches_are_not)
{
	struct module *module = open_fixture("hazards-pie");
	const struct call_site *tail = last_site(module, "inner_wrapper");
	assert_true(tail->is_tail);
	assert_ptr_equal(tail->import, SYMBOL("dlopen"));
	assert_null(site_returning_to(module, tail->end));

	size_t count;
	const struct call_site *call = sites_in(module, function_named(module, "by_table"), &count);
	assert_int_equal(count, 1);
	assert_ptr_equal(site_returning_to(module, call->end), call);
}

TEST(a_functions_sites_include_those_of_its_parts)
{
	struct module *module = open_fixture("hazards-pie");
	size_t count;
	const struct call_site *sites = sites_in(module, function_named(module, "hot"), &count);
	assert_int_equal(count, 2);
	assert_ptr_equal(sites[0].import, SYMBOL("abort"));
	const struct function *part = module_function_at(module, sites[0].address);
	assert_int_equal(site_of_entry(module, part).obstacle, OBSTACLE_NO_FUNCTION);
}

TEST(entries_have_windows_or_reasons)
{
	static const struct expectation cases[] = {
		{ "main", OBSTACLE_NONE, 5 },
		{ "direct", OBSTACLE_NONE, 8 },
		{ "with_endbr", OBSTACLE_NONE, 5 },
		{ "crowded", OBSTACLE_NO_ROOM, 0 },
		{ "early_call", OBSTACLE_NO_ROOM, 0 },
		{ "early_syscall", OBSTACLE_UNMOVABLE, 0 },
		{ "early_loop", OBSTACLE_BRANCH_TARGET, 0 },
		{ "is_loop", OBSTACLE_BRANCH_TARGET, 0 },
		{ "calls_setjmp", OBSTACLE_RETURNS_TWICE, 0 },
		{ "outer_wrapper", OBSTACLE_READS_RETURN_ADDRESS, 0 },
		{ "restorer", OBSTACLE_NO_FUNCTION, 0 },
		{ "_start", OBSTACLE_NO_FUNCTION, 0 },
		{ "holds_garbage", OBSTACLE_UNDECODABLE, 0 },
	};
	struct module *module = open_fixture("hazards-pie");
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		check_window(site_of_entry(module, function_named(module, cases[i].function)),
		             &cases[i]);
	const struct function *guarded = function_named(module, "with_endbr");
	assert_int_equal(site_of_entry(module, guarded).start, guarded->start + 4);
}

TEST(a_tiny_function_spills_into_its_padding)
{
	static const char *const names[] = { "short_jump", "tiny" };
	struct module *module = open_fixture("hazards-pie");
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		struct window window = site_of_entry(module, function_named(module, names[i]));
		assert_int_equal(window.obstacle, OBSTACLE_NONE);
		assert_in_range(window.length, 5, 16);
	}
}

TEST(a_call_of_a_tls_descriptor_is_refused)
{
	assert_int_equal(last_site(open_fixture("descriptor"), "next_number")->window.obstacle,
	                 OBSTACLE_NO_FUNCTION);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_window_ends_with_its_call),
		cmocka_unit_test(a_short_call_takes_only_what_can_move),
		cmocka_unit_test(nothing_may_enter_a_window),
		cmocka_unit_test(callees_that_would_notice_are_refused),
		cmocka_unit_test(a_function_that_holds_data_is_refused),
		cmocka_unit_test(imports_are_named_however_they_are_called),
		cmocka_unit_test(tail_calls_are_sites_and_switches_are_not),
		cmocka_unit_test(a_functions_sites_include_those_of_its_parts),
		cmocka_unit_test(entries_have_windows_or_reasons),
		cmocka_unit_test(a_tiny_function_spills_into_its_padding),
		cmocka_unit_test(a_call_of_a_tls_descriptor_is_refused),
	};
	return cmocka_run_group_tests(tests, fixture_setup, fixture_teardown);
}
