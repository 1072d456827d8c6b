#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rig.h"

static int try_to_inject(struct rig *rig)
{
	return agent_inject(rig->target, rig->library_fd, rig->region.fd, &rig->err);
}

static void expect_refusal(struct rig *rig, int status, const char *words)
{
	assert_int_equal(try_to_inject(rig), status);
	if (!strstr(rig->err.message, words))
		fail_msg("\"%s\" lacks \"%s\"", rig->err.message, words);
	assert_int_equal(rig->target->agent, 0);
}

TEST(an_idle_program_notices_nothing)
{
	struct rig rig;
	rig_start(&rig, "idle");
	size_t descriptors = rig_count_descriptors(&rig);
	assert_int_equal(rig.target->agent, 0);
	rig_inject(&rig);
	uint64_t agent = rig.target->agent;
	size_t modules = rig.target->modules.count;
	assert_int_not_equal(agent, 0);
	assert_true(rig.target->longest_pause_ns > 0);
	rig_ping(&rig);

	rig_reopen(&rig);
	assert_int_equal(rig.target->agent, agent);
	rig_inject(&rig);
	assert_int_equal(rig.target->modules.count, modules);
	assert_int_equal(rig_count_descriptors(&rig), descriptors);
	rig_finish(&rig);
}

TEST(a_program_without_system_calls_keeps_its_registers)
{
	struct rig rig;
	rig_start(&rig, "spin");
	for (size_t i = 0; i < rig_rounds(20); i++)
		rig_inject(&rig);
	rig_kill(&rig, SIGTERM, 0);
}

TEST(programs_that_allocate_heavily_can_be_entered)
{
	int64_t longest_ns = 0;
	for (size_t i = 0; i < rig_rounds(5); i++) {
		struct rig rig;
		rig_start(&rig, "busy");
		rig_inject(&rig);
		longest_ns = MAX(longest_ns, rig.target->longest_pause_ns);
		rig_finish(&rig);
	}
	print_message("the longest pause was %.2f ms\n", (double)longest_ns / 1e6);
}

TEST(a_sleep_goes_on)
{
	struct rig rig;
	rig_start(&rig, "sleep");
	for (size_t i = 0; i < 3; i++) {
		AWAIT(rig_state(&rig) == 'S');
		rig_inject(&rig);
	}
	AWAIT(rig_has_thread_in(&rig, SYS_restart_syscall));
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_stopped_process_stays_stopped)
{
	struct rig rig;
	rig_start(&rig, "spin");
	kill(rig.pid, SIGSTOP);
	AWAIT(rig_state(&rig) == 'T');
	expect_refusal(&rig, -EAGAIN, "stopped");
	assert_int_equal(rig_state(&rig), 'T');
	kill(rig.pid, SIGCONT);
	rig_inject(&rig);
	rig_kill(&rig, SIGTERM, 0);
}

TEST(a_callback_of_libc_is_no_safe_point)
{
	struct rig rig;
	rig_start(&rig, "callback");
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	expect_refusal(&rig, -EAGAIN, "that the C library called");
	rig_finish(&rig);
}

TEST(a_handler_that_interrupted_nothing_is_a_safe_point)
{
	struct rig rig;
	rig_start(&rig, "invited-handler");
	rig_inject(&rig);
	patch_list patches = rig_all_patches(&rig, false);
	assert_true(rig_patch(&rig, &patches) > 0);
	rig_ping(&rig);
	rig_restore(&rig);
	vec_free(&patches);
	rig_finish(&rig);
}

TEST(other_handlers_are_none)
{
	static const char *const scenes[] = { "handler-over-callback", "handler-on-own-stack" };
	for (size_t i = 0; i < ARRAY_LEN(scenes); i++) {
		struct rig rig;
		rig_start(&rig, scenes[i]);
		AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
		expect_refusal(&rig, -EAGAIN, "sleeps in a signal handler");
		rig_finish(&rig);
	}
}

TEST(another_tracer_is_named)
{
	struct rig rig;
	rig_start(&rig, "idle");
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	assert_int_equal(ptrace(PTRACE_SEIZE, rig.pid, 0L, 0L), 0);
	expect_refusal(&rig, -EBUSY, "already traced");
	rig_finish(&rig);
}

TEST(a_failed_load_leaves_nothing_behind)
{
	struct rig rig;
	rig_start(&rig, "idle");
	size_t descriptors = rig_count_descriptors(&rig);
	int library_fd = rig.library_fd;
	MUST(agent_library_open("/etc/passwd", &rig.library_fd, &rig.err), &rig.err);
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	expect_refusal(&rig, -ELIBACC, "could not load libpythia");
	assert_int_equal(rig_count_descriptors(&rig), descriptors);
	close(rig.library_fd);
	rig.library_fd = library_fd;
	rig_inject(&rig);
	rig_finish(&rig);
}

TEST(a_lack_of_descriptors_is_reported)
{
	struct rig rig;
	rig_start(&rig, "idle");
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	assert_int_equal(prlimit(rig.pid, RLIMIT_NOFILE, &(struct rlimit){ 4, 4 }, NULL), 0);
	expect_refusal(&rig, -EMFILE, "Too many open files");
	rig_finish(&rig);
}

TEST(a_failed_load_names_its_system_call)
{
	struct rig rig;
	rig_start(&rig, "idle");
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	rlim_t bytes = proc_number(rig.pid, rig.pid, "status", "\nVmSize:", 0) * 1024;
	assert_int_equal(prlimit(rig.pid, RLIMIT_AS, &(struct rlimit){ bytes, bytes }, NULL), 0);
	expect_refusal(&rig, -ELIBACC, "failed: Cannot allocate memory");
	rig_finish(&rig);
}

TEST(a_process_of_another_user_can_be_entered)
{
	if (geteuid() != 0)
		skip();
	struct rig rig;
	rig_start(&rig, "other-user");
	rig_inject(&rig);
	rig_finish(&rig);
}

TEST(an_exec_ends_the_target)
{
	struct rig rig;
	rig_start(&rig, "idle");
	assert_int_equal(write(rig.to_subject, "x", 1), 1);
	rig_await_answer(&rig);
	char byte;
	assert_int_equal(target_read(rig.target, rig.target->modules.items[0].start, &byte, 1),
	                 -ESRCH);
	assert_int_equal(target_refresh(rig.target, &rig.err), -ESRCH);
	assert_int_equal(try_to_inject(&rig), -ESRCH);
	assert_int_equal(patches_set(rig.target, NULL, 0, &rig.err), -ESRCH);
	rig_reopen(&rig);
	rig_inject(&rig);
	rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_idle_program_notices_nothing),
		cmocka_unit_test(a_program_without_system_calls_keeps_its_registers),
		cmocka_unit_test(programs_that_allocate_heavily_can_be_entered),
		cmocka_unit_test(a_sleep_goes_on),
		cmocka_unit_test(a_stopped_process_stays_stopped),
		cmocka_unit_test(a_callback_of_libc_is_no_safe_point),
		cmocka_unit_test(a_handler_that_interrupted_nothing_is_a_safe_point),
		cmocka_unit_test(other_handlers_are_none),
		cmocka_unit_test(another_tracer_is_named),
		cmocka_unit_test(a_failed_load_leaves_nothing_behind),
		cmocka_unit_test(a_lack_of_descriptors_is_reported),
		cmocka_unit_test(a_failed_load_names_its_system_call),
		cmocka_unit_test(a_process_of_another_user_can_be_entered),
		cmocka_unit_test(an_exec_ends_the_target),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
