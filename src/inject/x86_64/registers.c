#include "inject/x86_64/registers.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define EXTENDED_STATE_BYTES_MAX 16384
#define DIRECTION_FLAG 0x400

int registers_read(pid_t tid, struct registers *out)
{
	return ptrace(PTRACE_GETREGS, tid, NULL, &out->user) == 0 ? 0 : -errno;
}

int registers_write(pid_t tid, const struct registers *registers)
{
	return ptrace(PTRACE_SETREGS, tid, NULL, &registers->user) == 0 ? 0 : -errno;
}

int extended_state_read(pid_t tid, struct extended_state *out)
{
	out->bytes = NEW(uint8_t, EXTENDED_STATE_BYTES_MAX);
	struct iovec space = { out->bytes, EXTENDED_STATE_BYTES_MAX };
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_X86_XSTATE, &space) != 0)
		return -errno;
	out->size = space.iov_len;
	return out->size < EXTENDED_STATE_BYTES_MAX ? 0 : -EOVERFLOW;
}

int extended_state_write(pid_t tid, const struct extended_state *state)
{
	struct iovec space = { state->bytes, state->size };
	return ptrace(PTRACE_SETREGSET, tid, (long)NT_X86_XSTATE, &space) == 0 ? 0 : -errno;
}

uint64_t registers_pc(const struct registers *registers)
{
	return registers->user.rip;
}

uint64_t registers_sp(const struct registers *registers)
{
	return registers->user.rsp;
}

uint64_t registers_thread_pointer(const struct registers *registers)
{
	return registers->user.fs_base;
}

void registers_for_dwarf(const struct registers *registers, uint64_t out[DWARF_REGISTER_COUNT])
{
	const struct user_regs_struct *user = &registers->user;
	const uint64_t values[DWARF_REGISTER_COUNT] = {
		user->rax, user->rdx, user->rcx, user->rbx, user->rsi, user->rdi,
		user->rbp, user->rsp, user->r8,  user->r9,  user->r10, user->r11,
		user->r12, user->r13, user->r14, user->r15, user->rip,
	};
	memcpy(out, values, sizeof(values));
}

void registers_jump(struct registers *registers, uint64_t pc, uint64_t sp)
{
	registers->user.rip = pc;
	registers->user.rsp = sp;
	registers->user.rax = 0;
	registers->user.orig_rax = -1;
	registers->user.eflags &= ~DIRECTION_FLAG;
}

void registers_set_arguments(struct registers *registers,
                             const uint64_t arguments[CALL_ARGUMENTS_MAX])
{
	registers->user.rdi = arguments[0];
	registers->user.rsi = arguments[1];
	registers->user.rdx = arguments[2];
	registers->user.rcx = arguments[3];
	registers->user.r8 = arguments[4];
	registers->user.r9 = arguments[5];
}

struct system_call registers_system_call(const struct registers *registers)
{
	const struct user_regs_struct *user = &registers->user;
	return (struct system_call){
		.number = (long)user->orig_rax,
		.arguments = { user->rdi, user->rsi, user->rdx, user->r10, user->r8, user->r9 },
		.sp = user->rsp,
		.pc = user->rip,
	};
}

long registers_result(const struct registers *registers)
{
	return (long)registers->user.rax;
}

void registers_replace_system_call(struct registers *registers, const struct system_call *call)
{
	registers_set_arguments(registers, call->arguments);
	registers->user.r10 = call->arguments[3];
	registers->user.orig_rax = call->number;
	registers->user.rip = call->pc;
}
