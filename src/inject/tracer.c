#include "inject/tracer.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inject/priority.h"
#include "inject/proc.h"
#include "inject/trail.h"

#define TICK_SIGNAL SIGRTMAX
#define REAPING_INTERVAL_NS (10 * NS_PER_MS)
#define STAND_IN_STACK_BYTES (64 << 10)
#define ORPHAN_LIFE_S 3

/* ThreadSanitizer cannot follow a second process in our memory. */
#ifdef __SANITIZE_THREAD__
#define MAY_HAVE_STAND_IN false
#else
#define MAY_HAVE_STAND_IN true
#endif

struct job {
	int (*work)(void *context);
	void *context;
	const struct target *target;
	enum pause_purpose purpose;
	pid_t tid;
	int start_errno, status;
};

static const char *const purpose_names[] = {
	[PAUSE_TO_EDIT_CODE] = "edit_code",
	[PAUSE_TO_BORROW] = "borrow_thread",
	[PAUSE_TO_SAMPLE] = "sample_stack",
	[PAUSE_TO_READ_FILTERS] = "read_seccomp_filters",
};

static void on_tick(int number)
{
	(void)number;
}

/* They come from the kernel, since a thread that sent them would be late on a crowded machine. */
static int start_ticks(timer_t *out)
{
	sigaction(TICK_SIGNAL, &(struct sigaction){ .sa_handler = on_tick }, NULL);
	sigset_t others;
	sigfillset(&others);
	sigdelset(&others, TICK_SIGNAL);
	pthread_sigmask(SIG_SETMASK, &others, NULL);

	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL };
	event._sigev_un._tid = gettid();
	if (timer_create(CLOCK_MONOTONIC, &event, out) != 0)
		return errno;
	struct timespec tick = { .tv_nsec = TRACER_TICK_NS };
	timer_settime(*out, 0, &(struct itimerspec){ tick, tick }, NULL);
	return 0;
}

/* A thread that only has to get to one stop, alone, is not paused until it is there. */
static bool is_worth_loans(enum pause_purpose purpose)
{
	return purpose == PAUSE_TO_EDIT_CODE || purpose == PAUSE_TO_BORROW;
}

static void *run_job(void *argument)
{
	struct job *job = argument;
	job->tid = gettid();
	timer_t ticks;
	job->start_errno = start_ticks(&ticks);
	if (job->start_errno)
		return NULL;
	if (priority_raise() && is_worth_loans(job->purpose))
		priority_open_loans(TICK_SIGNAL);
	job->status = job->work(job->context);
	priority_close_loans();
	timer_delete(ticks);
	return NULL;
}

/* An exec waits until the other threads are reaped, which is their tracer's duty, and it holds a
 * lock for which PTRACE_SEIZE waits. */
static void reap_threads(pid_t pid)
{
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	vec_for_each(tid, &tids) {
		siginfo_t info;
		if (*tid != pid && !proc_is_alive(pid, *tid))
			waitid(P_PID, *tid, &info, WEXITED | WNOHANG | __WALL);
	}
	vec_free(&tids);
}

static bool joins_within(pthread_t thread, int64_t patience_ns)
{
	int64_t end_ns = unix_ns() + patience_ns;
	struct timespec end = { end_ns / NS_PER_S, end_ns % NS_PER_S };
	return pthread_timedjoin_np(thread, NULL, &end) == 0;
}

static void supervise(struct job *job)
{
	pthread_t thread;
	int failure = pthread_create(&thread, NULL, run_job, job);
	if (failure) {
		job->start_errno = failure;
		return;
	}
	while (!joins_within(thread, REAPING_INTERVAL_NS))
		reap_threads(job->target->pid);
	/* A thread can be joined a moment before the kernel releases its tracees. */
	while (tgkill(getpid(), job->tid, 0) == 0)
		sleep_ns(10 * NS_PER_US);
	/* No thread waits for the disk now, and a stand-in gets here even if we were killed. */
	trail_end_pause(job->target, purpose_names[job->purpose]);
}

/* Our other threads may have died holding a lock, for which the target must not wait for ever. */
static void on_orphaned(int number)
{
	(void)number;
	alarm(ORPHAN_LIFE_S);
}

/* The kernel tells of a parent's death once for each of its threads. */
static void limit_life_as_orphan(void)
{
	sigaction(SIGHUP, &(struct sigaction){ .sa_handler = on_orphaned }, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigset_t wanted;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGHUP);
	sigaddset(&wanted, SIGALRM);
	pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
	prctl(PR_SET_PDEATHSIG, SIGHUP);
}

/* Its own name and group keep it from a kill that is meant for us. */
static int run_stand_in(void *job)
{
	prctl(PR_SET_NAME, "tracer");
	setpgid(0, 0);
	limit_life_as_orphan();
	supervise(job);
	return 0;
}

/* A stop makes epoll_wait() fail with EINTR unless its tracer lives to mend that. So the tracer is
 * a process of its own, which finishes the job even if we are killed. It has our memory,
 * descriptors and thread-local storage while we wait. False if there could be none. */
static bool supervise_in_stand_in(struct job *job)
{
	_Alignas(16) char stack[STAND_IN_STACK_BYTES];
	sigset_t all, former;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);
	pid_t pid = clone(run_stand_in, stack + sizeof(stack), CLONE_VM | CLONE_FILES | CLONE_VFORK,
	                  job);
	int status = 0;
	if (pid > 0)
		waitpid(pid, &status, __WALL);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	/* It has left our memory in any state, so its end is ours. */
	if (WIFSIGNALED(status))
		raise(SIGKILL);
	if (WEXITSTATUS(status))
		_exit(WEXITSTATUS(status));
	return pid > 0;
}

int tracer_run(const struct target *target, enum pause_purpose purpose, int (*work)(void *context),
               void *context, struct error *err)
{
	if (purpose != PAUSE_TO_EDIT_CODE && audit_has_failed())
		return audit_check(err);
	struct job job = { .work = work, .context = context, .target = target, .purpose = purpose };
	static pthread_mutex_t only_tracer = PTHREAD_MUTEX_INITIALIZER; /* a thread can have one */
	pthread_mutex_lock(&only_tracer);
	/* Yama may let only an ancestor trace. */
	if (!MAY_HAVE_STAND_IN || !supervise_in_stand_in(&job) || job.status == -EPERM)
		supervise(&job);
	pthread_mutex_unlock(&only_tracer);
	if (job.start_errno)
		return error_set(err, -job.start_errno, "cannot start a thread with a timer: %s",
		                 strerror(job.start_errno));
	if (job.status && target_has_ended(target))
		return error_set(err, -ESRCH, "process %d has ended", target->pid);
	return job.status;
}
