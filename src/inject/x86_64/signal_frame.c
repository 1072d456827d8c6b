#include "inject/x86_64/signal_frame.h"

#include <cpuid.h>
#include <signal.h>
#include <ucontext.h>

#include "inject/x86_64/system_calls.h"

#define XSAVE_ALIGNMENT 64
#define XSAVE_SOFTWARE_OFFSET 464 /* ptrace puts the enabled features here */
#define XSAVE_IN_USE_OFFSET 512
#define XSAVE_BASE_BYTES 576
#define XSAVE_CPUID_LEAF 0xd
#define XSAVE_FIRST_EXTENSION 2
#define XSAVE_TILE_DATA (UINT64_C(1) << 18)
#define STACK_ALIGNMENT 16
#define ERRNO_LOCATION_BYTES_MAX 24

/* The kernel's struct rt_sigframe, as far as rt_sigreturn reads it. */
struct signal_frame {
	uint64_t return_address;
	uint64_t flags, link;
	stack_t alternate_stack;
	struct sigcontext context;
	uint64_t blocked_signals;
};

/* CPUID is slow in a virtual machine, so each answer is kept. */
static uint32_t extension_end(unsigned feature)
{
	static uint32_t ends[64];
	if (!ends[feature]) {
		unsigned size, offset, flags, unused;
		__cpuid_count(XSAVE_CPUID_LEAF, feature, size, offset, flags, unused);
		ends[feature] = offset + size;
	}
	return ends[feature];
}

/* The kernel falls back to SSE alone if a frame claims more than the thread has room for, and only
 * a thread that uses tiles has room for them. */
static struct _fpx_sw_bytes describe_extended_state(const struct extended_state *state)
{
	uint64_t enabled, in_use;
	memcpy(&enabled, state->bytes + XSAVE_SOFTWARE_OFFSET, sizeof(enabled));
	memcpy(&in_use, state->bytes + XSAVE_IN_USE_OFFSET, sizeof(in_use));
	struct _fpx_sw_bytes description = {
		.magic1 = FP_XSTATE_MAGIC1,
		.xstate_bv = (enabled & ~XSAVE_TILE_DATA) | in_use,
		.xstate_size = XSAVE_BASE_BYTES,
	};
	for (unsigned feature = XSAVE_FIRST_EXTENSION; feature < 64; feature++) {
		if (description.xstate_bv >> feature & 1)
			description.xstate_size =
				MAX(description.xstate_size, extension_end(feature));
	}
	description.extended_size = description.xstate_size + FP_XSTATE_MAGIC2_SIZE;
	return description;
}

static int push_extended_state(const struct target *target, const struct extended_state *state,
                               uint64_t *top)
{
	struct _fpx_sw_bytes description = describe_extended_state(state);
	if (description.xstate_size > state->size)
		return -ENOTSUP;
	uint32_t end_mark = FP_XSTATE_MAGIC2;
	uint8_t *image = NEW(uint8_t, description.extended_size);
	memcpy(image, state->bytes, description.xstate_size);
	memcpy(image + XSAVE_SOFTWARE_OFFSET, &description, sizeof(description));
	memcpy(image + description.xstate_size, &end_mark, sizeof(end_mark));
	*top = (*top - description.extended_size) & -XSAVE_ALIGNMENT;
	int status = target_write(target, *top, image, description.extended_size);
	free(image);
	return status;
}

static struct sigcontext context_of(const struct user_regs_struct *user)
{
	return (struct sigcontext){
		.r8 = user->r8,
		.r9 = user->r9,
		.r10 = user->r10,
		.r11 = user->r11,
		.r12 = user->r12,
		.r13 = user->r13,
		.r14 = user->r14,
		.r15 = user->r15,
		.rdi = user->rdi,
		.rsi = user->rsi,
		.rbp = user->rbp,
		.rbx = user->rbx,
		.rdx = user->rdx,
		.rax = user->rax,
		.rcx = user->rcx,
		.rsp = user->rsp,
		.rip = user->rip,
		.eflags = user->eflags,
		.cs = user->cs,
		.__pad0 = user->ss,
	};
}

int signal_frame_push(const struct target *target, const struct thread_state *state, uint64_t *top)
{
	struct registers restarted = system_call_restarted(&state->registers);
	struct signal_frame frame = {
		.return_address = target->restorer,
		/* rt_sigreturn ignores a setting that is invalid, so the present one stays. */
		.alternate_stack.ss_flags = SS_ONSTACK | SS_DISABLE,
		.context = context_of(&restarted.user),
		.blocked_signals = state->blocked_signals,
	};
	int status = push_extended_state(target, &state->extended, top);
	if (status)
		return status;
	frame.context.__fpstate_word = *top;
	*top = ((*top - sizeof(frame)) & -STACK_ALIGNMENT) - RETURN_ADDRESS_BYTES;
	return target_write(target, *top, &frame, sizeof(frame));
}

uint64_t libc_restorer(const struct mapped_module *libc)
{
	/* mov $SYS_rt_sigreturn, %rax; syscall */
	static const uint8_t restorer[] = { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 };
	uint64_t start = mapped_export(libc, "__libc_start_main");
	/* The mapping may begin a little before the segment. */
	if (module_code(libc->module, libc->start - libc->bias).length)
		start = libc->start;
	struct slice code = module_code(libc->module, start - libc->bias);
	const char *found =
		code.length ? memmem(code.data, code.length, restorer, sizeof(restorer)) : NULL;
	return found ? start + (found - code.data) : 0;
}

/* What a borrowed thread's function returns is lost in the restorer, so this reads the function:
 * it takes errno's offset from the GOT, with a mov or an add, and adds the thread pointer. */
uint64_t libc_errno_address(const struct target *target, const struct mapped_module *libc,
                            const struct registers *registers)
{
	static const char *const opcodes[] = { "\x48\x8b\x05", "\x48\x03\x05" };
	uint64_t function = mapped_export(libc, "__errno_location");
	struct slice code = module_code(libc->module, function - libc->bias);
	int32_t displacement;
	if (code.length < ERRNO_LOCATION_BYTES_MAX + sizeof(displacement))
		return 0;
	for (size_t i = 0; i < ARRAY_LEN(opcodes); i++) {
		size_t length = strlen(opcodes[i]);
		const char *found = memmem(code.data, ERRNO_LOCATION_BYTES_MAX, opcodes[i], length);
		if (!found)
			continue;
		memcpy(&displacement, found + length, sizeof(displacement));
		uint64_t next = function + (found - code.data) + length + sizeof(displacement);
		int64_t offset;
		if (target_read(target, next + displacement, &offset, sizeof(offset)) == 0 &&
		    offset < 0)
			return registers_thread_pointer(registers) + offset;
	}
	return 0;
}
