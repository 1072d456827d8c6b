/* What the tracer does so that a crowded machine does not draw out a pause. */
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inject/priority.h"
#include "inject/tracer.h"
#include "rig.h"

/* As /proc shows it: negative if real-time. */
static long effective_priority(pid_t pid)
{
	enum {
		STATE_FIELD = 3,
		PRIORITY_FIELD = 18
	};
	struct buffer text = { 0 };
	long value = 0;
	char *next =
		proc_read(pid, pid, "stat", &text) ? NULL : strrchr(text.data, ')') + strlen(") S");
	for (int field = STATE_FIELD; next && field < PRIORITY_FIELD; field++)
		value = strtol(next, &next, 10);
	buffer_free(&text);
	return value;
}

static int can_lend(void *unused)
{
	(void)unused;
	cpu_set_t allowed;
	return sched_getscheduler(0) == SCHED_FIFO &&
	       sched_getaffinity(0, sizeof(allowed), &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

static long start_borrower(struct rig *rig)
{
	rig_start(rig, "idle");
	if (!tracer_run(rig->target, PAUSE_TO_BORROW, can_lend, NULL, &rig->err)) {
		rig_finish(rig);
		skip();
	}
	return effective_priority(rig->pid);
}

static bool comes_to_be(pid_t pid, bool is_raised)
{
	for (int tries = 0; tries < 1000 && (effective_priority(pid) < 0) != is_raised; tries++)
		sleep_ns(100 * NS_PER_US);
	return (effective_priority(pid) < 0) == is_raised;
}

static int lend_and_see(void *context)
{
	pid_t pid = ((struct rig *)context)->pid;
	priority_lend(pid);
	return comes_to_be(pid, true) && sched_getscheduler(pid) == SCHED_OTHER;
}

TEST(a_loan_changes_no_setting_and_ends_with_the_job)
{
	struct rig rig;
	long usual = start_borrower(&rig);
	AWAIT(tracer_run(rig.target, PAUSE_TO_BORROW, lend_and_see, &rig, &rig.err));
	assert_int_equal(effective_priority(rig.pid), usual);
	rig_finish(&rig);
}

static int lend_and_forget(void *context)
{
	return lend_and_see(context) && comes_to_be(((struct rig *)context)->pid, false);
}

TEST(a_loan_runs_out)
{
	struct rig rig;
	start_borrower(&rig);
	AWAIT(tracer_run(rig.target, PAUSE_TO_BORROW, lend_and_forget, &rig, &rig.err));
	rig_finish(&rig);
}

static int lend_and_die(void *context)
{
	if (lend_and_see(context))
		kill(getpid(), SIGKILL);
	return 0;
}

static bool dies_as_lender(struct rig *rig)
{
	pid_t lender = fork();
	assert_true(lender >= 0);
	if (!lender)
		_exit(tracer_run(rig->target, PAUSE_TO_BORROW, lend_and_die, rig, &rig->err));
	int status;
	assert_int_equal(waitpid(lender, &status, 0), lender);
	return status == SIGKILL;
}

TEST(a_loan_ends_with_our_death)
{
	struct rig rig;
	long usual = start_borrower(&rig);
	AWAIT(dies_as_lender(&rig));
	assert_int_equal(effective_priority(rig.pid), usual);
	rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loan_changes_no_setting_and_ends_with_the_job),
		cmocka_unit_test(a_loan_runs_out),
		cmocka_unit_test(a_loan_ends_with_our_death),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
