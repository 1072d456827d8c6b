/* A glance: what a thread is doing at this moment, as /proc tells it. */
#pragma once

#include "inject/target.h"
#include "result/wait_summary.h"

struct glance {
	enum wait_kind wait;              /* WAIT_CPU if it runs or could */
	const struct symbol *system_call; /* that it sleeps in; or NULL */
	bool awaits_client;               /* a new one, or more from that of its request */
	bool awaits_event;                /* at a condition or semaphore, and with a deadline */
	pid_t holder; /* of the mutex that it wants, or the thread that it joins; or 0 */
};

/* `client_fd` is the descriptor that its request came by, or negative. Ids are those of our PID
 * namespace. */
struct glance glance_at(const struct target *target, pid_t tid, int client_fd);
struct blocker glance_blocker(const struct target *target, pid_t holder);

/* Totals so far; all zero once it has ended. */
struct thread_usage {
	uint64_t cpu_ns, runqueue_ns;
	uint64_t user_ticks, kernel_ticks; /* of the kernel's clock */
	uint64_t page_faults;
};

struct thread_usage thread_usage_of(pid_t pid, pid_t tid);
uint64_t thread_sleeps(pid_t pid, pid_t tid); /* so far; a stop counts as one */
const struct symbol *thread_name(pid_t pid, pid_t tid);
