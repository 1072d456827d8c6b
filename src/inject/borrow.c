#include "inject/borrow.h"

#include "inject/parents.h"
#include "inject/tracer.h"
#include "inject/x86_64/system_calls.h"

#define SEARCH_FOR_NS (50 * NS_PER_MS)
#define RETRY_INTERVAL_NS (200 * NS_PER_US)

/* From the best to borrow to the worst. */
enum rank {
	RANK_ASLEEP,
	RANK_ASLEEP_WITH_TIMER,
	RANK_RUNNING,
	RANK_COUNT,
};

struct search {
	struct target *target;
	enum thread_use use;
	borrowed_work *work;
	void *context;
	struct error *err;
	pid_t tid;
	uint64_t stack_limit, caught_signals;
	bool is_impatient;
	bool has_seen_waiter; /* whom the stop of a parent would expose */
	bool is_over;
	size_t hopeful_threads; /* of this round: those that may soon be somewhere else */
};

static int lend(struct search *search, struct borrowed *thread)
{
	search->is_over = true;
	int status = borrowed_begin(thread, search->use);
	if (status)
		return error_set(search->err, status, "cannot save the state of thread %d: %s",
		                 search->tid, strerror(-status));
	status = search->work(thread, search->context, search->err);
	borrowed_end(thread);
	if (thread->is_lost)
		return error_set(search->err, -ETIMEDOUT,
		                 "thread %d did not finish a call in time, and is left to do so",
		                 search->tid);
	return status;
}

/* Threads that only ever run may never come to a safe point, but then are not waiting either. */
static bool must_spare(struct search *search)
{
	enum exposure exposure = parents_exposure(search->target->pid, search->tid);
	search->has_seen_waiter |= exposure == EXPOSES_WAITING;
	return exposure != EXPOSES_NONE && (search->has_seen_waiter || !search->is_impatient);
}

static int try_thread(void *context)
{
	struct search *search = context;
	if (must_spare(search))
		return error_set(search->err, -EAGAIN, "thread %d has children", search->tid);
	struct borrowed thread = { .caught_signals = search->caught_signals };
	int status = tracee_stop(&thread.tracee, search->target, search->tid, search->err);
	if (!status) {
		const char *obstacle =
			safe_point_obstacle(&thread.tracee, search->use, search->stack_limit);
		search->hopeful_threads -= obstacle == safe_point_asleep_in_handler;
		if (obstacle)
			status = error_set(search->err, -EAGAIN, "thread %d %s", search->tid,
			                   obstacle);
		else
			status = lend(search, &thread);
	}
	tracee_release(&thread.tracee);
	free(thread.saved.extended.bytes);
	return status;
}

static enum rank rank_of(pid_t pid, pid_t tid)
{
	struct system_call call;
	if (!proc_system_call(pid, tid, &call))
		return RANK_RUNNING;
	return system_call_forgets_time(&call) ? RANK_ASLEEP_WITH_TIMER : RANK_ASLEEP;
}

static void list_candidates(pid_t pid, tid_list *out)
{
	tid_list ranked[RANK_COUNT] = { 0 };
	proc_threads(pid, out);
	vec_for_each(tid, out) {
		tid_list *peers = &ranked[rank_of(pid, *tid)];
		vec_push(peers, *tid);
	}
	out->count = 0;
	for (size_t rank = 0; rank < RANK_COUNT; rank++) {
		vec_for_each(tid, &ranked[rank])
			vec_push(out, *tid);
		vec_free(&ranked[rank]);
	}
}

static int try_each_thread(struct search *search)
{
	int status = target_read_maps(search->target, search->err);
	if (status)
		return status;
	tid_list tids = { 0 };
	list_candidates(search->target->pid, &tids);
	search->hopeful_threads = tids.count;
	status = error_set(search->err, -EAGAIN, "it has no threads");
	for (size_t i = 0; i < tids.count && status == -EAGAIN && !search->is_over; i++) {
		search->tid = tids.items[i];
		status = tracer_run(search->target, PAUSE_TO_BORROW, try_thread, search,
		                    search->err);
		if (status == -ESRCH && !target_has_ended(search->target))
			status = -EAGAIN;
	}
	vec_free(&tids);
	return status;
}

static int find_restorer(struct target *target, struct error *err)
{
	const struct mapped_module *libc = target_libc(target);
	if (libc && !target->restorer)
		target->restorer = libc_restorer(libc);
	if (!libc || !target->restorer)
		return error_set(err, -ENOTSUP, "process %d has no C library that Pythia can use",
		                 target->pid);
	return 0;
}

static bool has_shadow_stack(const struct target *target)
{
	struct buffer status = { 0 };
	bool has_one = proc_read(target->pid, target->living_tid, "status", &status) == 0 &&
	               strstr(status.data, "\nx86_Thread_features:\tshstk");
	buffer_free(&status);
	return has_one;
}

int borrow_thread(struct target *target, enum thread_use use, borrowed_work *work, void *context,
                  struct error *err)
{
	if (has_shadow_stack(target))
		return error_set(err, -ENOTSUP, "process %d uses a shadow stack", target->pid);
	int status = find_restorer(target, err);
	if (status)
		return status;
	struct search search = {
		.target = target,
		.use = use,
		.work = work,
		.context = context,
		.err = err,
		.stack_limit = proc_stack_limit(target->pid),
		.caught_signals = proc_caught_signals(target->pid, target->living_tid),
	};
	int64_t deadline_ns = monotonic_ns() + SEARCH_FOR_NS;
	while ((status = try_each_thread(&search)) == -EAGAIN && !search.is_over) {
		search.is_impatient = monotonic_ns() >= deadline_ns - SEARCH_FOR_NS / 4;
		if (monotonic_ns() > deadline_ns || !search.hopeful_threads)
			return error_wrap(err, status, "process %d is at no safe point",
			                  target->pid);
		sleep_ns(RETRY_INTERVAL_NS);
	}
	return status;
}
