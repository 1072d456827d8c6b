#include "inject/x86_64/system_calls.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define SYSCALL_INSTRUCTION_BYTES 2

/* The kernel's own errors, which only a tracer sees. */
enum restart_error {
	ERESTARTSYS = 512,
	ERESTARTNOINTR = 513,
	ERESTARTNOHAND = 514,
	ERESTART_RESTARTBLOCK = 516,
};

enum trait {
	IDLES = 1 << 0,
	FAILS_AFTER_STOP = 1 << 1, /* having done nothing; on a socket, only with a timeout */
	ENDS_SHORT = 1 << 2,
	CANNOT_STOP = 1 << 3,
};

static const uint8_t traits[] = {
	[SYS_accept] = IDLES | FAILS_AFTER_STOP,
	[SYS_accept4] = IDLES | FAILS_AFTER_STOP,
	[SYS_clock_nanosleep] = IDLES,
	[SYS_connect] = FAILS_AFTER_STOP,
	[SYS_copy_file_range] = ENDS_SHORT,
	[SYS_epoll_pwait] = IDLES | FAILS_AFTER_STOP,
	[SYS_epoll_pwait2] = IDLES | FAILS_AFTER_STOP,
	[SYS_epoll_wait] = IDLES | FAILS_AFTER_STOP,
	[SYS_io_getevents] = IDLES | FAILS_AFTER_STOP,
	[SYS_io_uring_enter] = IDLES | FAILS_AFTER_STOP,
	[SYS_msgrcv] = IDLES,
	[SYS_nanosleep] = IDLES,
	[SYS_pause] = IDLES,
	[SYS_poll] = IDLES,
	[SYS_ppoll] = IDLES,
	[SYS_preadv2] = IDLES | FAILS_AFTER_STOP,
	[SYS_pselect6] = IDLES,
	[SYS_pwritev2] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_read] = IDLES | FAILS_AFTER_STOP,
	[SYS_readv] = IDLES | FAILS_AFTER_STOP,
	[SYS_recvfrom] = IDLES | FAILS_AFTER_STOP,
	[SYS_recvmmsg] = IDLES | FAILS_AFTER_STOP,
	[SYS_recvmsg] = IDLES | FAILS_AFTER_STOP,
	[SYS_restart_syscall] = IDLES, /* a sleep, poll or timed wait, after an earlier stop */
	[SYS_rt_sigsuspend] = IDLES,
	[SYS_rt_sigtimedwait] = IDLES | FAILS_AFTER_STOP,
	[SYS_select] = IDLES,
	[SYS_semop] = IDLES | FAILS_AFTER_STOP,
	[SYS_semtimedop] = IDLES | FAILS_AFTER_STOP,
	[SYS_sendfile] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_sendmmsg] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_sendmsg] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_sendto] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_splice] = FAILS_AFTER_STOP, /* it is seldom whole anyway */
	[SYS_vfork] = CANNOT_STOP,
	[SYS_wait4] = IDLES,
	[SYS_waitid] = IDLES,
	[SYS_write] = ENDS_SHORT | FAILS_AFTER_STOP,
	[SYS_writev] = ENDS_SHORT | FAILS_AFTER_STOP,
};

static bool has_trait(long number, enum trait wanted)
{
	return number >= 0 && (size_t)number < ARRAY_LEN(traits) && (traits[number] & wanted);
}

bool system_call_forbids_stop(const struct system_call *call)
{
	switch (call->number) {
	case SYS_recvfrom:
		return call->arguments[3] & MSG_WAITALL;
	case SYS_recvmsg:
		return call->arguments[2] & MSG_WAITALL;
	default:
		return has_trait(call->number, ENDS_SHORT) || has_trait(call->number, CANNOT_STOP);
	}
}

bool system_call_fails_after_stop(const struct system_call *call)
{
	return has_trait(call->number, FAILS_AFTER_STOP);
}

bool system_call_forgets_time(const struct system_call *call)
{
	switch (call->number) {
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return (int)call->arguments[3] > 0;
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return call->arguments[3];
	case SYS_rt_sigtimedwait:
		return call->arguments[2];
	case SYS_io_getevents:
		return call->arguments[4];
	default:
		return false;
	}
}

bool system_call_make_restartable(struct registers *registers)
{
	if (registers_result(registers) != -EINTR ||
	    !has_trait((long)registers->user.orig_rax, FAILS_AFTER_STOP))
		return false;
	registers->user.rax = -ERESTARTNOHAND;
	return true;
}

static bool will_restart(const struct registers *registers)
{
	long error = -registers_result(registers);
	return (long)registers->user.orig_rax >= 0 &&
	       (error == ERESTARTSYS || error == ERESTARTNOINTR || error == ERESTARTNOHAND ||
	        error == ERESTART_RESTARTBLOCK);
}

/* The second is the same thread a step later, as after a stop just before this one. */
bool system_call_has_remainder(const struct registers *registers)
{
	long result = registers_result(registers);
	return result == -ERESTART_RESTARTBLOCK || result == SYS_restart_syscall;
}

bool system_call_was_idle(const struct registers *registers)
{
	if (!will_restart(registers))
		return false;
	struct system_call call = registers_system_call(registers);
	/* Condition variables, semaphores and joins wait so; locks wait in the plain way. */
	if (call.number == SYS_futex)
		return ((int)call.arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
	return has_trait(call.number, IDLES);
}

bool system_call_was_io(const struct registers *registers)
{
	static const long numbers[] = {
		SYS_read,    SYS_readv,    SYS_recvfrom,  SYS_recvmsg,    SYS_write,
		SYS_writev,  SYS_sendto,   SYS_sendmsg,   SYS_sendfile,   SYS_accept,
		SYS_accept4, SYS_connect,  SYS_epoll_ctl, SYS_epoll_wait, SYS_epoll_pwait,
		SYS_poll,    SYS_pwrite64, SYS_fsync,     SYS_fdatasync,
	};
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
		if ((long)registers->user.orig_rax == numbers[i])
			return true;
	}
	return false;
}

struct registers system_call_restarted(const struct registers *registers)
{
	struct registers restarted = *registers;
	if (will_restart(registers)) {
		restarted.user.rax = registers->user.orig_rax;
		restarted.user.rip -= SYSCALL_INSTRUCTION_BYTES;
	}
	return restarted;
}
