/* Code that counts on more than the calling convention promises. */
#include "hazards.h"

#define ROUNDS 300
#define STATUS_FLAGS 0x8d5
#define SCRATCH_REGISTERS 9

/* It loads the flags and the scratch registers from `state`, calls a function that changes none of
 * them, and stores them again. */
void pass_through_call(unsigned long state[1 + SCRATCH_REGISTERS]);

__asm__(".pushsection .text\n"
        ".type change_nothing, @function\n"
        "change_nothing:\n"
        "	.cfi_startproc\n"
        "	lea 0x1000(%rax), %rax\n"
        "	lea -0x1000(%rax), %rax\n"
        "	ret\n"
        "	.cfi_endproc\n"
        ".size change_nothing, . - change_nothing\n"
        ".type pass_through_call, @function\n"
        "pass_through_call:\n"
        "	.cfi_startproc\n"
        "	push %rbx\n"
        "	.cfi_adjust_cfa_offset 8\n"
        "	mov %rdi, %rbx\n"
        "	push (%rbx)\n"
        "	popf\n"
        "	.irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "	lea 8(%rbx), %rbx\n"
        "	mov (%rbx), %\\name\n"
        "	.endr\n"
        "	call change_nothing\n"
        "	.irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
        "	mov %\\name, (%rbx)\n"
        "	lea -8(%rbx), %rbx\n"
        "	.endr\n"
        "	pushf\n"
        "	pop (%rbx)\n"
        "	pop %rbx\n"
        "	.cfi_adjust_cfa_offset -8\n"
        "	ret\n"
        "	.cfi_endproc\n"
        ".size pass_through_call, . - pass_through_call\n"
        ".popsection");

CASE(scratch_registers)
{
	for (unsigned long round = 0; round < ROUNDS; round++) {
		unsigned long flags = round * 0x9e3779b9 >> 7 & STATUS_FLAGS;
		unsigned long state[1 + SCRATCH_REGISTERS] = { flags };
		for (unsigned long i = 1; i <= SCRATCH_REGISTERS; i++)
			state[i] = ~round * i;
		pass_through_call(state);
		CHECK((state[0] & STATUS_FLAGS) == flags);
		for (unsigned long i = 1; i <= SCRATCH_REGISTERS; i++)
			CHECK(state[i] == ~round * i);
	}
}

#ifndef __clang__
/* It reaches its parent's variables through r10. */
CASE(nested_function)
{
	long total = 0;
	KEPT void add(long value)
	{
		total += opaque(value);
	}
	for (long value = 0; value < ROUNDS; value++)
		add(value);
	CHECK(total == ROUNDS * (ROUNDS - 1) / 2);
}
#endif
