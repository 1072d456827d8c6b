#include "inject/borrowed.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "inject/x86_64/system_calls.h"

#define CALL_PATIENCE_NS (2 * NS_PER_S)
#define ERRNO_MAX 4095
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
/* To block one of these turns its handler into death. */
#define FAULT_SIGNALS                                                                              \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |      \
	 SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

static uint64_t blocked_meanwhile(const struct borrowed *thread)
{
	return thread->saved.blocked_signals | ~FAULT_SIGNALS;
}

static void block_signals(const struct borrowed *thread, uint64_t signals)
{
	ptrace(PTRACE_SETSIGMASK, thread->tracee.tid, sizeof(signals), &signals);
}

static int save_state(struct borrowed *thread)
{
	pid_t tid = thread->tracee.tid;
	struct thread_state *saved = &thread->saved;
	saved->registers = thread->tracee.registers;
	if (ptrace(PTRACE_GETSIGMASK, tid, sizeof(uint64_t), &saved->blocked_signals) != 0)
		return -errno;
	return extended_state_read(tid, &saved->extended);
}

/* It rings after an rt_sigreturn. A signal that is blocked may be for sigwait() or a signalfd. */
static int choose_bell(const struct borrowed *thread)
{
	static const int ignored_by_default[] = { SIGURG, SIGWINCH };
	if (system_call_has_remainder(&thread->saved.registers))
		return 0;
	uint64_t in_use = thread->caught_signals | thread->saved.blocked_signals;
	for (size_t i = 0; i < ARRAY_LEN(ignored_by_default); i++) {
		if (!(in_use & SIGNAL_BIT(ignored_by_default[i])))
			return ignored_by_default[i];
	}
	return 0;
}

/* A second frame, which is loaded first: it unblocks the bell, copies errno back, and returns to
 * the other. A wchar_t is as wide as an int, and wmemcpy(), unlike memcpy(), is no indirect
 * function. */
static int push_errno_frame(struct borrowed *thread, uint64_t copy)
{
	const struct target *target = thread->tracee.target;
	const struct mapped_module *libc = target_libc(target);
	uint64_t wmemcpy = mapped_export(libc, "wmemcpy");
	thread->errno_address = libc_errno_address(target, libc, &thread->saved.registers);
	if (!wmemcpy || !thread->errno_address)
		return -ENOTSUP;
	int *value = &thread->saved_errno;
	if (target_read(target, thread->errno_address, value, sizeof(*value)) ||
	    target_write(target, copy, value, sizeof(*value)))
		return -EFAULT;
	thread->bell = choose_bell(thread);
	thread->outer_frame = thread->frame;
	struct thread_state state = thread->saved;
	uint64_t bell_bit = thread->bell ? SIGNAL_BIT(thread->bell) : 0;
	state.blocked_signals = blocked_meanwhile(thread) & ~bell_bit;
	registers_jump(&state.registers, wmemcpy, thread->frame);
	registers_set_arguments(&state.registers, ARGUMENTS(thread->errno_address, copy, 1));
	return signal_frame_push(target, &state, &thread->frame);
}

static int rest_at_restorer(struct borrowed *thread)
{
	struct registers registers = thread->tracee.registers;
	registers_jump(&registers, thread->tracee.target->restorer,
	               thread->frame + RETURN_ADDRESS_BYTES);
	/* In this order: only the frame would bring the old mask back. */
	int status = tracee_set_registers(&thread->tracee, &registers);
	block_signals(thread, blocked_meanwhile(thread));
	return status;
}

int borrowed_begin(struct borrowed *thread, enum thread_use use)
{
	const struct target *target = thread->tracee.target;
	uint64_t errno_copy = (registers_sp(&thread->tracee.registers) - RED_ZONE_BYTES - 8) & -8;
	thread->scratch = errno_copy - BORROW_SCRATCH_BYTES;
	thread->frame = thread->scratch;
	int status = save_state(thread);
	if (!status)
		status = signal_frame_push(target, &thread->saved, &thread->frame);
	if (!status && use == USE_FUNCTIONS)
		status = push_errno_frame(thread, errno_copy);
	return status ?: rest_at_restorer(thread);
}

static int run_to_sigreturn(struct borrowed *thread, int64_t deadline_ns)
{
	for (;;) {
		int status = tracee_run_to_system_call(&thread->tracee, deadline_ns);
		if (status)
			return status;
		struct system_call call = registers_system_call(&thread->tracee.registers);
		if (call.number == SYS_rt_sigreturn &&
		    call.sp == thread->frame + RETURN_ADDRESS_BYTES)
			return 0;
		long result = registers_result(&thread->tracee.registers);
		if (call.number >= 0 && result < 0 && result >= -ERRNO_MAX && result != -ENOSYS) {
			thread->failed_system_call = call.number;
			thread->failed_errno = (int)-result;
		}
	}
}

long borrowed_system_call(struct borrowed *thread, long number,
                          const uint64_t arguments[CALL_ARGUMENTS_MAX])
{
	if (thread->is_lost)
		return -ETIMEDOUT;
	struct tracee *tracee = &thread->tracee;
	int64_t deadline_ns = monotonic_ns() + CALL_PATIENCE_NS;
	int status = run_to_sigreturn(thread, deadline_ns);
	if (!status) {
		struct system_call call = { .number = number, .pc = tracee->target->restorer };
		memcpy(call.arguments, arguments, sizeof(call.arguments));
		struct registers registers = tracee->registers;
		registers_replace_system_call(&registers, &call);
		tracee_set_registers(tracee, &registers);
		status = tracee_run_to_system_call(tracee, deadline_ns);
	}
	thread->is_lost = status != 0;
	return thread->is_lost ? -ETIMEDOUT : registers_result(&tracee->registers);
}

static void enter_function(struct borrowed *thread, uint64_t function,
                           const uint64_t arguments[CALL_ARGUMENTS_MAX])
{
	struct registers registers = thread->tracee.registers;
	registers_jump(&registers, function, thread->frame);
	registers_set_arguments(&registers, arguments);
	tracee_set_registers(&thread->tracee, &registers);
}

static int watch_until_return(struct borrowed *thread)
{
	thread->failed_errno = 0;
	/* A seccomp filter would see a skipped call as number -1, so it makes a harmless one. */
	borrowed_system_call(thread, SYS_close, ARGUMENTS(-1));
	return thread->is_lost ? -ETIMEDOUT : 0;
}

int borrowed_call_watched(struct borrowed *thread, uint64_t function,
                          const uint64_t arguments[CALL_ARGUMENTS_MAX])
{
	if (thread->is_lost)
		return -ETIMEDOUT;
	enter_function(thread, function, arguments);
	return watch_until_return(thread);
}

int borrowed_call(struct borrowed *thread, uint64_t function,
                  const uint64_t arguments[CALL_ARGUMENTS_MAX])
{
	struct tracee *tracee = &thread->tracee;
	if (thread->is_lost || !thread->bell ||
	    tgkill(tracee->target->pid, tracee->tid, thread->bell))
		return borrowed_call_watched(thread, function, arguments);
	enter_function(thread, function, arguments);
	if (tracee_run_to_signal(tracee, thread->bell, monotonic_ns() + CALL_PATIENCE_NS)) {
		thread->is_lost = true;
		return -ETIMEDOUT;
	}
	/* The function itself may have unblocked it. */
	if (registers_sp(&tracee->registers) != thread->outer_frame)
		return watch_until_return(thread);
	return rest_at_restorer(thread);
}

/* rt_sigreturn would do, but it forgets what is left of a sleep, and lets a signal that came
 * meanwhile be handled before the restart of the very call that waits for it. This way the kernel
 * finds the thread just as it stopped. */
void borrowed_end(struct borrowed *thread)
{
	struct tracee *tracee = &thread->tracee;
	if (thread->is_lost || tracee_stop_again(tracee, monotonic_ns() + CALL_PATIENCE_NS) ||
	    extended_state_write(tracee->tid, &thread->saved.extended))
		return;
	if (thread->errno_address)
		target_write(tracee->target, thread->errno_address, &thread->saved_errno,
		             sizeof(thread->saved_errno));
	block_signals(thread, thread->saved.blocked_signals);
	tracee_set_registers(tracee, &thread->saved.registers);
}
