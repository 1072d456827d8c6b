/* Runs a window and then its detour, from the same registers, and compares what they leave. Both
 * are single-stepped, so a signal arrives after every instruction. */
#include "support/unit.h"

#include <asm/prctl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/memory.h"
#include "binary/x86_64/detour.h"

#define BYTES(literal) ((struct slice){ literal, sizeof(literal) - 1 })
#define TRAP_FLAG 0x100
#define ZERO_FLAG 0x40
#define RED_ZONE_WORDS 16
#define STACK_WORDS 64
#define STACK_TOP 48

/* Relative operands in the cases below depend on these offsets. */
struct playground {
	uint8_t window[0x40]; /* the window ends where this does */
	uint8_t after[0x20];
	uint8_t callee[0x20]; /* 0x20 past the window's end */
	uint64_t pointer;     /* 0x40 past it; to the callee */
	uint8_t detour[DETOUR_BYTES_MAX];
};

struct machine {
	gregset_t registers;
	uint64_t stack[STACK_WORDS];
};

static struct playground *ground;
static uint8_t *far_detour;
static struct machine running;
static gregset_t caller;
static bool is_running;

static bool has_arrived(uint64_t address)
{
	return address == (uintptr_t)ground->after || address == (uintptr_t)ground->callee;
}

/* The first trap enters the code, and the last comes back from it. */
static void on_trap(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
                    void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	size_t bytes = (REG_EFL + 1) * sizeof(greg_t);
	if (!is_running) {
		memcpy(caller, registers, bytes);
		memcpy(registers, running.registers, bytes);
		is_running = true;
	} else if (has_arrived(registers[REG_RIP])) {
		memcpy(running.registers, registers, bytes);
		memcpy(registers, caller, bytes);
		is_running = false;
	} else {
		/* As a handler on this stack would. */
		size_t top = (registers[REG_RSP] - (uintptr_t)running.stack) / sizeof(uint64_t);
		memset(running.stack, 0xdd, (top - RED_ZONE_WORDS) * sizeof(uint64_t));
	}
}

static struct machine run(const uint8_t *code, uint64_t flags)
{
	running = (struct machine){ .stack[STACK_TOP + 1] = (uintptr_t)ground->callee };
	for (int i = 0; i < REG_RIP; i++)
		running.registers[i] = 1000 + i;
	running.registers[REG_RAX] = running.registers[REG_R11] = (uintptr_t)ground->callee;
	running.registers[REG_RBX] = running.registers[REG_R12] = (uintptr_t)&ground->pointer;
	running.registers[REG_RCX] = flags & ZERO_FLAG ? 0 : 8;
	running.registers[REG_RSP] = (uintptr_t)&running.stack[STACK_TOP];
	running.registers[REG_RIP] = (uintptr_t)code;
	running.registers[REG_EFL] = flags | TRAP_FLAG;
	__asm__ volatile("int3" : : "r"(&running), "r"(&is_running) : "memory");
	return running;
}

static void protect(int protection)
{
	assert_int_equal(mprotect(ground, sizeof(*ground), protection), 0);
	assert_int_equal(mprotect(far_detour, DETOUR_BYTES_MAX, protection), 0);
}

static void install(uint8_t *place, const void *code, size_t length)
{
	protect(PROT_READ | PROT_WRITE);
	memcpy(place, code, length);
	protect(PROT_READ | PROT_EXEC);
}

static uint64_t stack_word(const struct machine *machine, int index)
{
	size_t top = (machine->registers[REG_RSP] - (uintptr_t)running.stack) / sizeof(uint64_t);
	return machine->stack[top + index];
}

static void check_same(const struct machine *got, const struct machine *expected)
{
	for (int i = 0; i <= REG_EFL; i++)
		assert_int_equal(got->registers[i], expected->registers[i]);
	assert_int_equal(stack_word(got, 0), stack_word(expected, 0));
}

static void check_move_to(uint8_t *place, struct slice window)
{
	uint8_t *start = ground->after - window.length;
	struct detour detour = { .address = (uintptr_t)place };
	assert_true(detour_move(&detour, window, (uintptr_t)start));
	install(start, window.data, window.length);
	install(place, detour.bytes, detour.length);
	static const uint64_t flags[] = { 0, 0x8d5 }; /* no arithmetic flag, and all */
	for (size_t i = 0; i < ARRAY_LEN(flags); i++) {
		struct machine expected = run(start, flags[i]), got = run(place, flags[i]);
		check_same(&got, &expected);
	}
}

static void check_move(struct slice window)
{
	check_move_to(ground->detour, window);
}

static struct machine run_then_stop(struct detour *detour)
{
	detour_jump(detour, (uintptr_t)ground->after);
	install(ground->detour, detour->bytes, detour->length);
	return run(ground->detour, 0);
}

static void check_call(struct slice window)
{
	check_move(window);
	uint8_t *start = ground->after - window.length;
	struct detour detour = { .address = (uintptr_t)ground->detour };
	assert_true(detour_prepare_call(&detour, window, (uintptr_t)start));
	struct machine got = run_then_stop(&detour), expected = run(start, 0);
	assert_int_equal(stack_word(&got, -2), (uintptr_t)ground->callee);

	/* All is as it was just before the call. */
	expected.registers[REG_RSP] += sizeof(uint64_t);
	expected.registers[REG_RIP] = (uintptr_t)ground->after;
	check_same(&got, &expected);
}

TEST(a_prologue)
{
	check_move(BYTES("\x55\x48\x89\xe5\x53")); /* push %rbp; mov %rsp, %rbp; push %rbx */
}

TEST(relative_operands)
{
	check_move(BYTES("\x48\x8b\x3d\x40\0\0\0"));     /* mov pointer(%rip), %rdi */
	check_move(BYTES("\x48\x8d\x3d\x40\0\0\0"));     /* lea pointer(%rip), %rdi */
	check_move(BYTES("\x48\x83\x3d\x40\0\0\0\x01")); /* cmpq $1, pointer(%rip) */
	check_move(BYTES("\xff\x25\x40\0\0\0"));         /* jmp *pointer(%rip) */
}

TEST(jumps_and_branches_at_any_distance)
{
	const struct slice windows[] = {
		BYTES("\xe9\x20\0\0\0"),           /* jmp */
		BYTES("\xeb\x23\x0f\x1f\x00"),     /* a short one, and padding */
		BYTES("\x74\x23\x48\x89\xc7"),     /* jz; mov %rax, %rdi */
		BYTES("\x0f\x85\x20\0\0\0"),       /* a long jnz */
		BYTES("\xe3\x23\x48\x89\xc7"),     /* jrcxz; mov %rax, %rdi */
		BYTES("\x70\x24\x72\x22\x74\x20"), /* three in a row */
		BYTES("\xe8\x20\0\0\0"),           /* call */
	};
	for (size_t i = 0; i < ARRAY_LEN(windows); i++) {
		check_move(windows[i]);
		check_move_to(far_detour, windows[i]);
	}
}

TEST(direct_calls)
{
	check_call(BYTES("\xe8\x20\0\0\0"));
	check_call(BYTES("\x67\xe8\x20\0\0\0"));         /* addr32, as the linker relaxes */
	check_call(BYTES("\xf2\xe8\x20\0\0\0"));         /* bnd */
	check_call(BYTES("\x66\x66\x48\xe8\x20\0\0\0")); /* as for __tls_get_addr */
}

TEST(calls_through_registers)
{
	check_call(BYTES("\x48\x89\xdf\xff\xd0")); /* mov %rbx, %rdi; call *%rax */
	check_call(BYTES("\x31\xff\x41\xff\xd3")); /* xor %edi, %edi; call *%r11 */
	check_call(BYTES("\x31\xff\x3e\xff\xd0")); /* with notrack */
	check_call(BYTES("\x74\x03\x57\xff\xd0")); /* jz past it; push %rdi; call *%rax */
}

TEST(calls_through_memory)
{
	check_call(BYTES("\x48\x89\xdf\xff\x17"));   /* mov %rbx, %rdi; call *(%rdi) */
	check_call(BYTES("\x41\xff\x54\x24\x00"));   /* call *0(%r12) */
	check_call(BYTES("\xff\x15\x40\0\0\0"));     /* call *pointer(%rip) */
	check_call(BYTES("\xf2\xff\x15\x40\0\0\0")); /* with bnd */
}

TEST(calls_through_the_stack)
{
	check_call(BYTES("\x31\xff\xff\x54\x24\x08")); /* xor %edi, %edi; call *8(%rsp) */
	check_call(BYTES("\x57\x50\xff\x14\x24"));     /* push %rdi; push %rax; call *(%rsp) */
}

TEST(calls_through_a_segment)
{
	assert_int_equal(syscall(SYS_arch_prctl, ARCH_SET_GS, &ground->pointer), 0);
	check_call(BYTES("\x65\xff\x14\x25\0\0\0\0")); /* call *%gs:0 */
}

TEST(a_number_is_stored_without_a_sign)
{
	static const uint32_t numbers[] = { 7, UINT32_MAX };
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
		struct detour detour = { .address = (uintptr_t)ground->detour };
		detour_store_number(&detour, numbers[i]);
		struct machine got = run_then_stop(&detour);
		assert_int_equal(stack_word(&got, -2), numbers[i]);
	}
}

static int set_up(void **state __attribute__((unused)))
{
	static char signal_stack[1 << 17];
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	ground = mmap(NULL, sizeof(*ground), PROT_READ | PROT_WRITE, flags, -1, 0);
	far_detour = mmap(NULL, DETOUR_BYTES_MAX, PROT_READ, flags | MAP_32BIT, -1, 0);
	if (ground == MAP_FAILED || far_detour == MAP_FAILED)
		return -1;
	ground->pointer = (uintptr_t)ground->callee;
	stack_t stack = { .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) };
	struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	return sigaltstack(&stack, NULL) || sigaction(SIGTRAP, &action, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_prologue),
		cmocka_unit_test(relative_operands),
		cmocka_unit_test(jumps_and_branches_at_any_distance),
		cmocka_unit_test(direct_calls),
		cmocka_unit_test(calls_through_registers),
		cmocka_unit_test(calls_through_memory),
		cmocka_unit_test(calls_through_the_stack),
		cmocka_unit_test(calls_through_a_segment),
		cmocka_unit_test(a_number_is_stored_without_a_sign),
	};
	return cmocka_run_group_tests(tests, set_up, NULL);
}
