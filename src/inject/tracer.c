#include "inject/tracer.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "inject/proc.h"
#include "inject/trail.h"

#define TICK_SIGNAL SIGRTMAX
#define TICK_NS NS_PER_MS
#define TICKS_PER_REAPING 10
#define SHORTEST_SLICE_NS (100 * NS_PER_US)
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

/* The kernel's struct sched_attr, whose header clashes with libc's. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns, deadline_ns, period_ns;
};

/* While we wait for a processor, so do the threads that we hold. Anyone may ask for short slices,
 * which are served sooner. */
static void ask_for_priority(void)
{
	struct scheduling urgent = { sizeof(urgent), .policy = SCHED_FIFO, .priority = 1 };
	struct scheduling brief = { sizeof(brief), .runtime_ns = SHORTEST_SLICE_NS };
	if (syscall(SYS_sched_setattr, 0, &urgent, 0) != 0)
		syscall(SYS_sched_setattr, 0, &brief, 0);
}

static void on_tick(int number)
{
	(void)number;
}

static void *run_job(void *argument)
{
	struct job *job = argument;
	job->tid = gettid();
	sigset_t others;
	sigfillset(&others);
	sigdelset(&others, TICK_SIGNAL);
	pthread_sigmask(SIG_SETMASK, &others, NULL);
	ask_for_priority();
	job->status = job->work(job->context);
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

static bool joins_within_tick(pthread_t thread)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	int64_t ns = now.tv_nsec + TICK_NS;
	struct timespec deadline = { now.tv_sec + ns / NS_PER_S, ns % NS_PER_S };
	return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

static void supervise(struct job *job)
{
	sigaction(TICK_SIGNAL, &(struct sigaction){ .sa_handler = on_tick }, NULL);
	pthread_t thread;
	job->start_errno = pthread_create(&thread, NULL, run_job, job);
	if (job->start_errno)
		return;
	for (size_t ticks = 1; !joins_within_tick(thread); ticks++) {
		pthread_kill(thread, TICK_SIGNAL);
		if (ticks % TICKS_PER_REAPING == 0)
			reap_threads(job->target->pid);
	}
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
		return error_set(err, -job.start_errno, "cannot start a thread: %s",
		                 strerror(job.start_errno));
	if (job.status && target_has_ended(target))
		return error_set(err, -ESRCH, "process %d has ended", target->pid);
	return job.status;
}
