#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/borrow.h"
#include "rig.h"

/* Spoils errno, and then lets go of the thread as our death would. */
static int spoil_and_abandon(struct borrowed *thread, void *context, struct error *err)
{
	(void)context, (void)err;
	borrowed_call(thread, target_export(thread->tracee.target, "dup"), ARGUMENTS(-1));
	thread->is_lost = true;
	return 0;
}

static void abandon_thread(struct rig *rig)
{
	int status;
	AWAIT((status = borrow_thread(rig->target, USE_FUNCTIONS, spoil_and_abandon, NULL,
	                              &rig->err)) != -EAGAIN);
	assert_int_equal(status, -ETIMEDOUT);
}

TEST(an_abandoned_thread_restarts_its_system_call)
{
	struct rig rig;
	rig_start(&rig, "idle");
	for (size_t i = 0; i < rig_rounds(5); i++) {
		abandon_thread(&rig);
		rig_ping(&rig);
	}
	rig_finish(&rig);
}

TEST(an_abandoned_thread_restores_its_registers_and_errno)
{
	struct rig rig;
	rig_start(&rig, "spin");
	for (size_t i = 0; i < rig_rounds(30); i++)
		abandon_thread(&rig);
	rig_kill(&rig, SIGTERM, 0);
}

/* As if we died while the function ran: its bell is sent, and nobody listens. */
static int ring_and_abandon(struct borrowed *thread, void *context, struct error *err)
{
	(void)err;
	*(int *)context = thread->bell;
	tgkill(thread->tracee.target->pid, thread->tracee.tid, thread->bell);
	thread->is_lost = true;
	return 0;
}

TEST(a_bell_that_nobody_hears_does_no_harm)
{
	static const struct {
		const char *scene;
		int bell;
	} cases[] = { { "idle", SIGURG }, { "catching", 0 } };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct rig rig;
		rig_start(&rig, cases[i].scene);
		int bell = -1;
		AWAIT(borrow_thread(rig.target, USE_FUNCTIONS, ring_and_abandon, &bell, &rig.err) !=
		      -EAGAIN);
		assert_int_equal(bell, cases[i].bell);
		rig_ping(&rig);
		rig_inject(&rig);
		rig_finish(&rig);
	}
}

static int count_stops_of_call(struct borrowed *thread, void *context, struct error *err)
{
	(void)err;
	struct rig *rig = context;
	uint64_t sleeps = rig_count_sleeps(rig);
	borrowed_call(thread, target_export(rig->target, "dup"), ARGUMENTS(-1));
	return (int)(rig_count_sleeps(rig) - sleeps);
}

TEST(a_function_takes_one_stop)
{
	struct rig rig;
	rig_start(&rig, "idle");
	AWAIT(borrow_thread(rig.target, USE_FUNCTIONS, count_stops_of_call, &rig, &rig.err) == 1);
	rig_finish(&rig);
}

static int signal_meanwhile(struct borrowed *thread, void *context, struct error *err)
{
	(void)err;
	pid_t pid = thread->tracee.target->pid;
	kill(pid, *(int *)context);
	return borrowed_system_call(thread, SYS_getpid, ARGUMENTS(0)) == pid ? 0 : -EINVAL;
}

TEST(a_signal_that_comes_meanwhile_ends_the_wait)
{
	struct rig rig;
	rig_start(&rig, "pause");
	AWAIT(rig_has_thread_in(&rig, SYS_pause));
	int signal = SIGUSR1;
	MUST(borrow_thread(rig.target, USE_FUNCTIONS, signal_meanwhile, &signal, &rig.err),
	     &rig.err);
	rig_await_answer(&rig);
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_stop_that_comes_meanwhile_holds)
{
	struct rig rig;
	rig_start(&rig, "pause");
	AWAIT(rig_has_thread_in(&rig, SYS_pause));
	int signal = SIGSTOP;
	MUST(borrow_thread(rig.target, USE_FUNCTIONS, signal_meanwhile, &signal, &rig.err),
	     &rig.err);
	AWAIT(rig_state(&rig) == 'T');
	kill(rig.pid, SIGCONT);
	AWAIT(rig_state(&rig) == 'S');
	kill(rig.pid, SIGUSR1);
	rig_await_answer(&rig);
	rig_kill(&rig, SIGKILL, SIGKILL);
}

TEST(a_death_meanwhile_is_left_to_the_parent)
{
	struct rig rig;
	rig_start(&rig, "pause");
	AWAIT(rig_has_thread_in(&rig, SYS_pause));
	int signal = SIGKILL;
	assert_int_equal(
		borrow_thread(rig.target, USE_FUNCTIONS, signal_meanwhile, &signal, &rig.err),
		-ESRCH);
	rig_kill(&rig, 0, SIGKILL);
}

TEST(a_thread_that_sleeps_in_a_handler_is_not_stopped_again_and_again)
{
	struct rig rig;
	rig_start(&rig, "handler");
	AWAIT(rig_has_thread_in(&rig, SYS_epoll_wait));
	uint64_t sleeps = rig_count_sleeps(&rig);
	assert_int_equal(
		borrow_thread(rig.target, USE_FUNCTIONS, spoil_and_abandon, NULL, &rig.err),
		-EAGAIN);
	CHECK(strstr(rig.err.message, "sleeps in a signal handler"), rig.err.message);
	assert_in_range(rig_count_sleeps(&rig) - sleeps, 1, 5);
	rig_ping(&rig);
	rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_abandoned_thread_restarts_its_system_call),
		cmocka_unit_test(an_abandoned_thread_restores_its_registers_and_errno),
		cmocka_unit_test(a_bell_that_nobody_hears_does_no_harm),
		cmocka_unit_test(a_function_takes_one_stop),
		cmocka_unit_test(a_signal_that_comes_meanwhile_ends_the_wait),
		cmocka_unit_test(a_stop_that_comes_meanwhile_holds),
		cmocka_unit_test(a_thread_that_sleeps_in_a_handler_is_not_stopped_again_and_again),
		cmocka_unit_test(a_death_meanwhile_is_left_to_the_parent),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
