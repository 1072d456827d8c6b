#include "node/native/stalls/glance.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>

#include "assemble/kernel/system_calls.h"
#include "inject/proc.h"
#include "node/procfs.h"

#define MUTEX_CONTENDED 2 /* glibc's lock word, while somebody waits */
#define RWLOCK_AWAITED 3  /* the same of a rwlock, while a writer has it */
#define RWLOCK_WRITTEN 3  /* the low bits of its count of readers then */
#define CLOCKS_MAX 16

enum {
	FUTEX_WORD,
	FUTEX_OPERATION,
	FUTEX_VALUE,
	FUTEX_TIMEOUT
};

static bool is_futex_wait(uint64_t operation)
{
	operation &= ~(uint64_t)FUTEX_CLOCK_REALTIME;
	return operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE;
}

/* Three calls go on under another number after a stop. Their arguments are still in place. */
static const struct symbol *name_of(const struct system_call *call)
{
	const struct symbol *name = system_call_name(call->number);
	if (name != SYMBOL("restart_syscall"))
		return name;
	if (call->arguments[0] < CLOCKS_MAX)
		return SYMBOL("clock_nanosleep");
	return is_futex_wait(call->arguments[FUTEX_OPERATION]) ? SYMBOL("futex") : SYMBOL("poll");
}

static bool is_poll(const struct symbol *name)
{
	return name == SYMBOL("poll") || name == SYMBOL("ppoll");
}

static bool polls_nothing(const struct symbol *name, const struct system_call *call)
{
	if (name == SYMBOL("select") || name == SYMBOL("pselect6"))
		return !call->arguments[0];
	return is_poll(name) && !call->arguments[1];
}

static bool awaits_client(const struct target *target, const struct symbol *name,
                          const struct system_call *call, int client_fd)
{
	if (name == SYMBOL("accept") || name == SYMBOL("accept4"))
		return true;
	if (system_call_metric(name) == METRIC_BYTES_READ)
		return (int)call->arguments[0] == client_fd;
	struct pollfd only;
	return is_poll(name) && call->arguments[1] == 1 &&
	       !target_read(target, call->arguments[0], &only, sizeof(only)) &&
	       only.fd == client_fd;
}

/* Readers wait at one word of the lock, and other writers at the next. */
static pid_t writer_of(const struct target *target, uint64_t word)
{
	pthread_rwlock_t lock;
	uint64_t start = word - word % _Alignof(pthread_rwlock_t) -
	                 offsetof(pthread_rwlock_t, __data.__wrphase_futex);
	if (target_read(target, start, &lock, sizeof(lock)))
		return 0;
	return (lock.__data.__readers & RWLOCK_WRITTEN) == RWLOCK_WRITTEN ? lock.__data.__cur_writer
	                                                                  : 0;
}

/* The id in its own PID namespace. Any word can be a futex, so this may name no thread at all. */
static pid_t holder_of(const struct target *target, const struct system_call *call)
{
	uint32_t operation = call->arguments[FUTEX_OPERATION];
	uint32_t value = call->arguments[FUTEX_VALUE];
	/* The kernel itself wakes those who join a thread, and knows of no private futex. */
	if ((operation & ~FUTEX_CLOCK_REALTIME) == FUTEX_WAIT_BITSET && value > MUTEX_CONTENDED)
		return (pid_t)(value & FUTEX_TID_MASK);

	if (is_futex_wait(operation) && value == RWLOCK_AWAITED)
		return writer_of(target, call->arguments[FUTEX_WORD]);

	bool is_mutex = value == MUTEX_CONTENDED || (value & FUTEX_WAITERS) ||
	                (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI;
	pthread_mutex_t mutex;
	if (!is_mutex || target_read(target, call->arguments[FUTEX_WORD], &mutex, sizeof(mutex)))
		return 0;
	return mutex.__data.__nusers ? mutex.__data.__owner : 0;
}

struct glance glance_at(const struct target *target, pid_t tid, int client_fd)
{
	struct proc_stat stat;
	struct system_call call;
	if (proc_stat(target->pid, tid, &stat) || !strchr("RSD", stat.state))
		return (struct glance){ .wait = WAIT_UNKNOWN };
	if (stat.state == 'R')
		return (struct glance){ .wait = WAIT_CPU };
	if (!proc_system_call(target->pid, tid, &call)) /* it has just woken */
		return (struct glance){ .wait = stat.state == 'D' ? WAIT_DISK : WAIT_CPU };

	const struct symbol *name = name_of(&call);
	struct blockage blockage = {
		.system_call = name,
		.rest = stat.state == 'D' ? REST_UNINTERRUPTIBLE : REST_INTERRUPTIBLE,
		.waker = polls_nothing(name, &call) ? WAKER_TIMER : WAKER_UNKNOWN,
		.is_in_fault = call.number < 0,
	};
	struct glance glance = {
		.wait = blockage_wait(blockage),
		.system_call = name,
		.awaits_client = awaits_client(target, name, &call, client_fd),
	};
	if (name == SYMBOL("futex")) {
		pid_t holder = holder_of(target, &call);
		glance.holder = holder > 0 ? procfs_find_thread(target->pid, holder) : 0;
		glance.awaits_event = !glance.holder && call.arguments[FUTEX_TIMEOUT];
	}
	return glance;
}

struct thread_usage thread_usage_of(pid_t pid, pid_t tid)
{
	struct proc_stat stat;
	struct buffer text = { 0 };
	struct thread_usage usage = { 0 };
	if (!proc_stat(pid, tid, &stat) && !proc_read(pid, tid, "schedstat", &text) &&
	    text.length) {
		char *rest;
		usage = (struct thread_usage){ .cpu_ns = strtoull(text.data, &rest, 10),
			                       .user_ticks = stat.user_ticks,
			                       .kernel_ticks = stat.kernel_ticks,
			                       .page_faults = stat.page_faults };
		usage.runqueue_ns = strtoull(rest, NULL, 10);
	}
	buffer_free(&text);
	return usage;
}

uint64_t thread_sleeps(pid_t pid, pid_t tid)
{
	return proc_number(pid, tid, "status", "\nvoluntary_ctxt_switches:", 0);
}

struct blocker glance_blocker(const struct target *target, pid_t holder)
{
	return (struct blocker){
		.name = thread_name(target->pid, holder),
		.pid = target->pid,
		.tid = holder,
		.wait = glance_at(target, holder, -1).wait,
		.share = 1,
	};
}

const struct symbol *thread_name(pid_t pid, pid_t tid)
{
	struct buffer text = { 0 };
	proc_read(pid, tid, "comm", &text);
	struct slice rest = buffer_slice(&text);
	const struct symbol *name = symbol_intern(slice_cut(&rest, '\n'));
	buffer_free(&text);
	return name;
}
