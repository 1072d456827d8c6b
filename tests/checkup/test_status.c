/* What a test cannot bring about on every machine is given as /proc would show it. */
#include <linux/capability.h>

#include "checkup/access.h"
#include "checkup/ebpf.h"
#include "checkup/surroundings.h"
#include "support/unit.h"

static struct task_status parse(const char *text)
{
	return task_status_parse(slice_of(text));
}

static void expect_refusal(check_list *checks, const char *finding, const char *advice)
{
	assert_int_equal(checks->count, 1);
	assert_int_equal(checks->items[0].outcome, CHECK_REFUSED);
	CHECK(strstr(checks->items[0].finding, finding), checks->items[0].finding);
	CHECK(strstr(checks->items[0].advice, advice), checks->items[0].advice);
	vec_free(checks);
}

TEST(a_name_cannot_pass_for_a_field)
{
	struct task_status task = parse("Name:\tPid: 7\nTgid:\t40\nPid:\t41\nPPid:\t1\n");
	assert_string_equal(task.name, "Pid: 7");
	assert_int_equal(task.tid, 41);
	assert_int_equal(task.pid, 40);
	assert_int_equal(task.seccomp_filters, -1);
}

TEST(what_has_no_memory_is_told_apart)
{
	static const char *const cases[][3] = {
		{ "State:\tI (idle)\nKthread:\t1\nThreads:\t1\n", "kernel thread", "pgrep" },
		{ "State:\tI (idle)\nPPid:\t2\nThreads:\t1\n", "kernel thread", "pgrep" },
		{ "State:\tZ (zombie)\nPPid:\t2\nThreads:\t1\n", "zombie", "pgrep" },
		{ "State:\tZ (zombie)\nKthread:\t0\nThreads:\t3\n", "main thread", "SDK" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct task_status task = parse(cases[i][0]);
		check_list checks = { 0 };
		assert_false(check_identity(&task, &checks));
		expect_refusal(&checks, cases[i][1], cases[i][2]);
	}
}

TEST(only_an_active_shadow_stack_is_refused)
{
	struct task_status tasks[] = {
		parse("x86_Thread_features:\t\nx86_Thread_features_locked:\tshstk wrss \n"),
		parse("x86_Thread_features:\tshstk \nx86_Thread_features_locked:\t\n"),
	};
	check_list checks = { 0 };
	check_shadow_stack(&(task_list){ .items = tasks, .count = 1 }, &checks);
	assert_int_equal(checks.count, 0);
	check_shadow_stack(&(task_list){ .items = tasks, .count = 2 }, &checks);
	expect_refusal(&checks, "shadow stack", "GLIBC_TUNABLES");
}

TEST(a_denial_is_traced_to_its_cause)
{
	const struct task_status user = { .uids = { 5, 5, 5 } }, weak_root = { 0 };
	const struct task_status root = { .effective_capabilities = 1 << CAP_SYS_PTRACE };
	const struct task_status capable = { .uids = { 5, 5, 5 },
		                             .permitted_capabilities = 1 << CAP_NET_BIND_SERVICE };
	const struct {
		struct denial denial;
		const char *finding, *advice;
	} cases[] = {
		{ { &user, &user, PTRACE_SCOPE_DESCENDANTS, true }, "is 1", "ptrace_scope=0" },
		{ { &user, &user, PTRACE_SCOPE_ADMIN, true }, "is 2", "sudo" },
		{ { &root, &user, PTRACE_SCOPE_NOBODY, true }, "is 3", "reboot" },
		{ { &user, &root, PTRACE_SCOPE_DESCENDANTS, true }, "another user", "sudo" },
		{ { &user, &user, PTRACE_SCOPE_DESCENDANTS, false }, "not dumpable", "sudo" },
		{ { &user, &capable, PTRACE_SCOPE_SAME_USER, true }, "capabilities", "sudo" },
		{ { &weak_root, &user, PTRACE_SCOPE_SAME_USER, true }, "uid 5", "--cap-add" },
		{ { &root, &user, PTRACE_SCOPE_SAME_USER, true }, "even root", "AppArmor" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		check_list checks = { 0 };
		denial_explain(&cases[i].denial, &checks);
		expect_refusal(&checks, cases[i].finding, cases[i].advice);
	}
}

TEST(each_obstacle_to_ebpf_has_its_remedy)
{
	static const struct {
		struct ebpf_facts facts;
		const char *advice;
	} cases[] = {
		{ { "6.1.0", .has_btf = true, .is_capable = true }, "" },
		{ { "5.9.16", .has_btf = true, .is_capable = true }, "Linux 5.15" },
		{ { "6.1.0", .trial_errno = EPERM }, "CONFIG_DEBUG_INFO_BTF" },
		{ { "6.1.0", .has_btf = true, .is_locked_down = true }, "lockdown=" },
		{ { "6.1.0", .has_btf = true, .is_in_user_namespace = true }, "rootless" },
		{ { "6.1.0", .has_btf = true, .trial_errno = EPERM }, "sudo" },
		{ { "6.1.0", .has_btf = true, .is_capable = true, .trial_errno = EINVAL },
		  "BPF_EVENTS" },
		{ { "6.1.0", .has_btf = true, .is_capable = true, .trial_errno = EPERM },
		  "seccomp" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		check_list checks = { 0 };
		check_ebpf(&cases[i].facts, &checks);
		assert_int_equal(checks.items[0].outcome, i ? CHECK_LIMITED : CHECK_PASSED);
		CHECK(strstr(checks.items[0].advice, cases[i].advice), checks.items[0].advice);
		CHECK(strrchr(checks.items[0].finding, '\0')[-1] == '.', checks.items[0].finding);
		vec_free(&checks);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_obstacle_to_ebpf_has_its_remedy),
		cmocka_unit_test(a_name_cannot_pass_for_a_field),
		cmocka_unit_test(what_has_no_memory_is_told_apart),
		cmocka_unit_test(only_an_active_shadow_stack_is_refused),
		cmocka_unit_test(a_denial_is_traced_to_its_cause),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
