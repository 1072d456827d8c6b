#include "inject/freeze.h"

#include "base/map.h"
#include "inject/parents.h"
#include "inject/tracer.h"
#include "inject/x86_64/system_calls.h"

#define RETRY_FOR_NS (250 * NS_PER_MS)
#define RETRY_INTERVAL_NS NS_PER_MS
#define PATIENCE_NS (5 * NS_PER_MS)
/* On a crowded machine a thread may need longer just to get a processor, so the patience grows to
 * this part of the time that has been lost. */
#define LOST_TIME_DIVISOR 8
#define ATTEMPTS_MIN 4
#define PARENT_PATIENCE_NS NS_PER_S

struct freeze {
	struct target *target;
	frozen_work *work;
	void *context;
	struct error *err;
	tid_list tids;
	tracee_list threads;
	int64_t lost_ns; /* in attempts that came to nothing */
};

static pid_t child_in_same_memory(pid_t pid, pid_t tid)
{
	tid_list children = { 0 };
	proc_children(pid, tid, &children);
	pid_t child = 0;
	for (size_t i = 0; i < children.count && !child; i++)
		child = proc_share_memory(tid, children.items[i]) ? children.items[i] : 0;
	vec_free(&children);
	return child;
}

static int check_thread(pid_t pid, pid_t tid, struct error *err)
{
	pid_t child = child_in_same_memory(pid, tid);
	if (child)
		return error_set(err, -EAGAIN, "process %d runs in the same memory", child);
	struct system_call call;
	if (!proc_system_call(pid, tid, &call))
		return 0;
	if (system_call_forbids_stop(&call))
		return error_set(err, -EAGAIN,
		                 "thread %d waits in system call %ld, which a stop would cut short",
		                 tid, call.number);
	struct proc_stat stat;
	if (proc_stat(pid, tid, &stat) == 0 && stat.state == 'D')
		return error_set(err, -EAGAIN, "thread %d is in an uninterruptible wait", tid);
	return 0;
}

static int check_threads(struct freeze *freeze)
{
	proc_threads(freeze->target->pid, &freeze->tids);
	vec_for_each(tid, &freeze->tids) {
		int status = check_thread(freeze->target->pid, *tid, freeze->err);
		if (status)
			return status;
	}
	parents_move_to_end(freeze->target->pid, &freeze->tids);
	return 0;
}

static int seize_new_threads(struct freeze *freeze)
{
	struct map held = { 0 };
	vec_for_each(thread, &freeze->threads) {
		if (thread->is_stopped)
			map_set(&held, thread->tid, 0, 0);
	}
	int status = 0;
	for (size_t i = 0; i < freeze->tids.count && !status; i++) {
		pid_t tid = freeze->tids.items[i];
		if (map_get(&held, tid, 0) != MAP_MISSING)
			continue;
		struct tracee thread;
		status = tracee_seize(&thread, freeze->target, tid, freeze->err);
		thread.paused_at_ns = monotonic_ns();
		if (!status)
			vec_push(&freeze->threads, thread);
		if (status == -ESRCH)
			status = 0;
	}
	map_free(&held);
	return status;
}

/* Once one is late, it takes only those that have arrived, so that they are soon released. */
static int await_threads(struct freeze *freeze, int64_t deadline_ns)
{
	int status = 0;
	size_t kept = 0;
	vec_for_each(thread, &freeze->threads) {
		bool is_awaited = !thread->is_stopped && (!status || tracee_has_arrived(thread));
		int outcome = is_awaited ? tracee_await_stop(thread, deadline_ns) : 0;
		if (outcome == -EAGAIN)
			status = error_set(freeze->err, -EAGAIN, "thread %d did not stop in time",
			                   thread->tid);
		if (outcome != -ESRCH)
			freeze->threads.items[kept++] = *thread;
	}
	freeze->threads.count = kept;
	return status;
}

/* A listing can miss threads while others come and go. The kernel's count cannot. */
static bool holds_all(const struct freeze *freeze)
{
	struct proc_stat leader;
	if (proc_stat(freeze->target->pid, freeze->target->pid, &leader))
		return false;
	return freeze->threads.count + (leader.state == 'Z') == leader.thread_count;
}

static int stop_all(struct freeze *freeze)
{
	int64_t patience_ns = MAX(PATIENCE_NS, freeze->lost_ns / LOST_TIME_DIVISOR);
	int refusal = seize_new_threads(freeze);
	int64_t deadline_ns = monotonic_ns() + patience_ns;
	for (;;) {
		int lateness = await_threads(freeze, deadline_ns);
		if (refusal || lateness)
			return refusal ? refusal : lateness;
		if (target_has_ended(freeze->target))
			return -ESRCH;
		if (holds_all(freeze))
			return 0;
		if (monotonic_ns() > deadline_ns)
			return error_set(freeze->err, -EAGAIN, "its threads keep changing");
		sleep_ns(10 * NS_PER_US); /* one that is on its way out needs the processor */
		proc_threads(freeze->target->pid, &freeze->tids);
		refusal = seize_new_threads(freeze);
	}
}

/* A parent exposes the others from the moment that it is asked to stop: see parents.h. */
static void await_late_parents(tracee_list *threads)
{
	int64_t deadline_ns = monotonic_ns() + PARENT_PATIENCE_NS;
	vec_for_each(thread, threads) {
		if (!thread->is_stopped && thread_is_parent(thread->target->pid, thread->tid))
			tracee_await_stop(thread, deadline_ns);
	}
}

/* The last one first, and so the parents. */
static void release_all(tracee_list *threads)
{
	await_late_parents(threads);
	tracee_list late = { 0 };
	for (size_t i = threads->count; i-- > 0;) {
		if (threads->items[i].is_stopped)
			tracee_release(&threads->items[i]);
		else
			vec_push(&late, threads->items[i]);
	}
	tracees_dismiss_late(late.items, late.count);
	vec_free(&late);
}

static int attempt(void *context)
{
	struct freeze *freeze = context;
	freeze->threads.count = 0;
	int status = stop_all(freeze);
	if (!status)
		status = freeze->work(&freeze->threads, freeze->context);
	release_all(&freeze->threads);
	return status;
}

static int attempt_as_tracer(struct freeze *freeze)
{
	int64_t start_ns = monotonic_ns();
	int status = tracer_run(freeze->target, PAUSE_TO_EDIT_CODE, attempt, freeze, freeze->err);
	freeze->lost_ns = MIN(freeze->lost_ns + monotonic_ns() - start_ns, RETRY_FOR_NS);
	return status;
}

int freeze_run(struct target *target, frozen_work *work, void *context, struct error *err)
{
	struct freeze freeze = { .target = target, .work = work, .context = context, .err = err };
	int64_t deadline_ns = monotonic_ns() + RETRY_FOR_NS;
	int status;
	for (size_t attempts = 1;; attempts++) {
		status = check_threads(&freeze) ?: attempt_as_tracer(&freeze);
		if (status != -EAGAIN || (monotonic_ns() > deadline_ns && attempts >= ATTEMPTS_MIN))
			break;
		sleep_ns(RETRY_INTERVAL_NS);
	}
	vec_free(&freeze.tids);
	vec_free(&freeze.threads);
	if (status == -EAGAIN)
		return error_wrap(err, status, "cannot stop process %d for now", target->pid);
	return status;
}
