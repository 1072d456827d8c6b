#include "inject/tracer.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "inject/proc.h"

#define TICK_SIGNAL SIGRTMAX
#define TICK_NS NS_PER_MS
#define TICKS_PER_REAPING 10
#define SHORTEST_SLICE_NS (100 * NS_PER_US)

struct job {
	int (*work)(void *context);
	void *context;
	pid_t tid;
	int status;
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

int tracer_run(const struct target *target, int (*work)(void *context), void *context,
               struct error *err)
{
	sigaction(TICK_SIGNAL, &(struct sigaction){ .sa_handler = on_tick }, NULL);
	struct job job = { .work = work, .context = context };
	pthread_t thread;
	int failure = pthread_create(&thread, NULL, run_job, &job);
	if (failure)
		return error_set(err, -failure, "cannot start a thread: %s", strerror(failure));
	for (size_t ticks = 1; !joins_within_tick(thread); ticks++) {
		pthread_kill(thread, TICK_SIGNAL);
		if (ticks % TICKS_PER_REAPING == 0)
			reap_threads(target->pid);
	}
	/* A thread can be joined a moment before the kernel releases its tracees. */
	while (tgkill(getpid(), job.tid, 0) == 0)
		sleep_ns(10 * NS_PER_US);
	if (job.status && target_has_ended(target))
		return error_set(err, -ESRCH, "process %d has ended", target->pid);
	return job.status;
}
