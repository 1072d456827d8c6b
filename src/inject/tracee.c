#include "inject/tracee.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "inject/priority.h"
#include "inject/trail.h"
#include "inject/x86_64/system_calls.h"

/* WNOWAIT leaves an exit to the parent, and leaves a signal with the kernel, which delivers it if
 * we die. */
#define ANY_STOP (WSTOPPED | WEXITED | WNOWAIT | __WALL)
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)
/* Only a starved thread takes long, and it loses nothing by being waited for. */
#define LATENESS_MAX_NS (20 * NS_PER_S)

static int request(const struct tracee *tracee, enum __ptrace_request what, long data)
{
	return ptrace(what, tracee->tid, 0L, data) == 0 ? 0 : -errno;
}

static int explain_refusal(const struct tracee *tracee, int status, struct error *err)
{
	pid_t pid = tracee->target->pid;
	if (!proc_is_alive(pid, tracee->tid))
		return error_set(err, -ESRCH, "thread %d has ended", tracee->tid);
	pid_t tracer = (pid_t)proc_number(pid, tracee->tid, "status", "\nTracerPid:", 0);
	if (tracer)
		return error_set(err, -EBUSY, "process %d is already traced by process %d", pid,
		                 tracer);
	return error_set(err, status, "cannot trace process %d: %s", pid, strerror(-status));
}

int tracee_seize(struct tracee *tracee, struct target *target, pid_t tid, struct error *err)
{
	*tracee = (struct tracee){ .target = target, .tid = tid };
	bool is_elsewhere = tgkill(target->pid, tid, 0) != 0 && errno != EPERM;
	if (is_elsewhere || target_has_ended(target))
		return error_set(err, -ESRCH, "thread %d has ended", tid);
	/* Without this option, our death at a system call's stop would send it a SIGTRAP. */
	int status = request(tracee, PTRACE_SEIZE, PTRACE_O_TRACESYSGOOD);
	if (status)
		return explain_refusal(tracee, status, err);
	request(tracee, PTRACE_INTERRUPT, 0);
	return 0;
}

bool tracee_has_arrived(const struct tracee *tracee)
{
	siginfo_t info = { 0 };
	return waitid(P_PID, tracee->tid, &info, ANY_STOP | WNOHANG) != 0 || info.si_pid;
}

/* Gives the stop's event and signal. */
static int await_any_stop(struct tracee *tracee, int64_t deadline_ns)
{
	if (!tracee_has_arrived(tracee))
		priority_lend(tracee->tid);
	siginfo_t info;
	while (waitid(P_PID, tracee->tid, &info, ANY_STOP) != 0) {
		if (errno != EINTR)
			return -ESRCH;
		if (monotonic_ns() > deadline_ns)
			return -EAGAIN;
	}
	/* Until it is reaped, a thread that has ended counts as one of its process. */
	if (info.si_code != CLD_TRAPPED && tracee->tid != tracee->target->pid)
		waitid(P_PID, tracee->tid, &(siginfo_t){ 0 }, WEXITED | WNOHANG | __WALL);
	if (info.si_code != CLD_TRAPPED || registers_read(tracee->tid, &tracee->registers))
		return -ESRCH;
	tracee->is_stopped = true;
	return info.si_status;
}

static bool is_event(int stop)
{
	return stop >> 8 == PTRACE_EVENT_STOP;
}

static int resume(struct tracee *tracee, enum __ptrace_request how, int signal)
{
	tracee->is_stopped = false;
	return request(tracee, how, signal);
}

int tracee_await_stop(struct tracee *tracee, int64_t deadline_ns)
{
	for (;;) {
		int stop = await_any_stop(tracee, deadline_ns);
		if (stop < 0)
			return stop;
		tracee->is_job_stopped = is_event(stop) && (stop & 0xff) != SIGTRAP;
		if (!tracee->is_job_stopped && system_call_make_restartable(&tracee->registers))
			registers_write(tracee->tid, &tracee->registers);
		if (is_event(stop))
			return 0;
		/* Any stop uses up the request for one. */
		request(tracee, PTRACE_INTERRUPT, 0);
		resume(tracee, PTRACE_CONT, stop);
	}
}

/* False if it is still on its way to the stop, and may need mending there. */
static bool try_to_dismiss(struct tracee *tracee)
{
	if (tracee_await_stop(tracee, 0) != -EAGAIN) {
		tracee_release(tracee);
		return true;
	}
	struct system_call call;
	return proc_system_call(tracee->target->pid, tracee->tid, &call) &&
	       !system_call_fails_after_stop(&call);
}

void tracees_dismiss_late(struct tracee *tracees, size_t count)
{
	int64_t deadline_ns = monotonic_ns() + LATENESS_MAX_NS;
	for (size_t i = 0; count && monotonic_ns() < deadline_ns; i++) {
		struct tracee *tracee = &tracees[i % count];
		tracee->paused_at_ns = 0; /* it has been running, or waiting for a processor */
		if (try_to_dismiss(tracee))
			*tracee = tracees[--count];
	}
}

int tracee_stop(struct tracee *tracee, struct target *target, pid_t tid, struct error *err)
{
	*tracee = (struct tracee){ .target = target, .tid = tid };
	struct system_call call;
	if (proc_system_call(target->pid, tid, &call) && system_call_forbids_stop(&call))
		return error_set(err, -EAGAIN, "thread %d must not be interrupted now", tid);
	int status = tracee_seize(tracee, target, tid, err);
	if (status)
		return status;
	int64_t patience_ns = MAX(target->patience_ns, TRACEE_PATIENCE_NS);
	status = tracee_await_stop(tracee, monotonic_ns() + patience_ns);
	tracee->paused_at_ns = monotonic_ns();
	if (status == -EAGAIN)
		tracees_dismiss_late(tracee, 1);
	if (!status && target_has_ended(target))
		status = -ESRCH;
	return status ? error_set(err, status, "thread %d did not stop", tid) : 0;
}

static int run_to(struct tracee *tracee, enum __ptrace_request how, int wanted_stop,
                  int64_t deadline_ns)
{
	int signal = 0;
	while (monotonic_ns() < deadline_ns) {
		resume(tracee, how, signal);
		int stop = await_any_stop(tracee, deadline_ns);
		if (stop < 0 || stop == wanted_stop)
			return MIN(stop, 0);
		/* The kernel renews a job's stop when we let go. */
		signal = is_event(stop) ? 0 : stop;
	}
	return -EAGAIN;
}

int tracee_run_to_system_call(struct tracee *tracee, int64_t deadline_ns)
{
	return run_to(tracee, PTRACE_SYSCALL, SYSTEM_CALL_STOP, deadline_ns);
}

int tracee_run_to_signal(struct tracee *tracee, int signal, int64_t deadline_ns)
{
	return run_to(tracee, PTRACE_CONT, signal, deadline_ns);
}

int tracee_stop_again(struct tracee *tracee, int64_t deadline_ns)
{
	request(tracee, PTRACE_INTERRUPT, 0);
	resume(tracee, PTRACE_CONT, 0);
	return tracee_await_stop(tracee, deadline_ns);
}

int tracee_set_registers(struct tracee *tracee, const struct registers *registers)
{
	tracee->registers = *registers;
	return registers_write(tracee->tid, registers);
}

void tracee_release(struct tracee *tracee)
{
	if (!tracee->is_stopped && !tracee->paused_at_ns)
		return;
	priority_recall();
	if (tracee->is_stopped)
		resume(tracee, PTRACE_DETACH, 0);
	struct target *target = tracee->target;
	int64_t pause_ns = tracee->paused_at_ns ? monotonic_ns() - tracee->paused_at_ns : 0;
	target->longest_pause_ns = MAX(target->longest_pause_ns, pause_ns);
	trail_note_stop(target, pause_ns);
	tracee->paused_at_ns = 0;
}
