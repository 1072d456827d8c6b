/* One thread under ptrace. Only for work that tracer_run() runs.
 *
 * These give -ESRCH if the thread has ended, and -EAGAIN if it missed the deadline. */
#pragma once

#include "base/units.h"
#include "inject/target.h"
#include "inject/x86_64/registers.h"

/* For one thread. It runs on until it gets to its stop, so this is no pause. */
#define TRACEE_PATIENCE_NS (50 * NS_PER_MS)

struct tracee {
	struct target *target;
	pid_t tid;
	bool is_stopped;
	bool is_job_stopped; /* by SIGSTOP or the like; it will stay so */
	int64_t paused_at_ns;
	struct registers registers; /* at its latest stop */
};

/* Asks the thread to stop. */
int tracee_seize(struct tracee *tracee, struct target *target, pid_t tid, struct error *err);
bool tracee_has_arrived(const struct tracee *tracee); /* at some stop, or at its end */
/* Waits until it has stopped. Signals are passed on, and a system call that the stop broke will
 * restart. */
int tracee_await_stop(struct tracee *tracee, int64_t deadline_ns);
/* Seizes and awaits a thread alone; -EAGAIN if it is in a system call that a stop would cut short.
 */
int tracee_stop(struct tracee *tracee, struct target *target, pid_t tid, struct error *err);

/* Lets it run until it next enters or leaves a system call. */
int tracee_run_to_system_call(struct tracee *tracee, int64_t deadline_ns);
/* Lets it run, with no stop at system calls, until it is to get this signal, which it then does
 * not. */
int tracee_run_to_signal(struct tracee *tracee, int signal, int64_t deadline_ns);
/* Brings it from such a stop to one like the first, before it runs any instruction. */
int tracee_stop_again(struct tracee *tracee, int64_t deadline_ns);
int tracee_set_registers(struct tracee *tracee, const struct registers *registers);

/* Records its pause. One that is not stopped is left to the end of the tracer. */
void tracee_release(struct tracee *tracee);
/* For those that were asked to stop and have not yet. The request has woken them, so one that was
 * simply let go would see EINTR. This waits to mend that, and releases each at once. It reorders
 * them. */
void tracees_dismiss_late(struct tracee *tracees, size_t count);
