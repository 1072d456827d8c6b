/* Where detours lead. A stub makes the call that was patched out, between an entry and an exit:
 *
 *     call  enter_call       (not in a return stub, where the entry has been recorded)
 *     call  *-16(%rsp)
 *     call  leave_call
 *     jmp   *resume          (a return stub pushes it and returns, to keep predictions in step)
 *
 * The stack pointer is the caller's throughout, so stack arguments stay in place. Where to resume
 * is a constant of the stub and no state of the thread, so exceptions, longjmp and coroutines
 * cannot lead a return astray. Every register and flag is kept. */
#include "runtime/agent/x86_64/layout.h"

#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_const1s 0x09
#define DW_OP_dup 0x12
#define DW_OP_and 0x1a
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_breg_rsp 0x77
#define DW_OP_breg_rip 0x80
#define DW_OP_deref_size 0x94
#define RSP 7
#define RIP 16
#define RESUME_DISPLACEMENT 16 /* its place in a stub */

.macro function name
	.globl \name
	.hidden \name
	.type \name, @function
	.balign LAYOUT_STUB_BYTES
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

/* With what lies above them, these two build a struct registers. */
.macro save_flags
	lea -16(%rsp), %rsp
	.cfi_adjust_cfa_offset 16
	push %rax
	.cfi_adjust_cfa_offset 8
	lahf
	seto %al
	push %rax
	.cfi_adjust_cfa_offset 8
.endm

.macro call_with_registers handler
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp name, r11, r10, r9, r8, rcx, rdx, rsi, rdi
	push %\name
	.endr
	mov %rsp, %rdi
	and $-16, %rsp
	call \handler
	lea -64(%rbp), %rsp
	.irp name, rdi, rsi, rdx, rcx, r8, r9, r10, r11, rbp
	pop %\name
	.endr
	.cfi_def_cfa %rsp, 40
	.cfi_restore %rbp
.endm

.macro restore_flags
	pop %rax
	.cfi_adjust_cfa_offset -8
	add $127, %al
	sahf
	pop %rax
	.cfi_adjust_cfa_offset -8
	lea 16(%rsp), %rsp
	.cfi_adjust_cfa_offset -16
.endm

.macro call_if_thread_has handler, field, other_field
	save_flags
	mov thread@gottpoff(%rip), %rax
	cmpb $0, %fs:\field(%rax)
.ifnb \other_field
	jne 2f
	cmpb $0, %fs:\other_field(%rax)
.endif
	je 1f
2:	call_with_registers \handler
1:	restore_flags
	ret
.endm

	.text
function enter_call
	call_if_thread_has probe_call, LAYOUT_THREAD_RECORDED
end enter_call

function leave_call
	call_if_thread_has probe_return, LAYOUT_THREAD_DEPTH, LAYOUT_THREAD_AWAITED
end leave_call

/* Goes on to `next`: the function's body, or a return stub that calls it in its caller's place. */
function stubs_entry_handler
	endbr64
	save_flags
	call_with_registers probe_entry
	test %al, %al
	jnz 1f
	.cfi_remember_state
	restore_flags
	jmp *-16(%rsp)
	.cfi_restore_state
1:	restore_flags
	lea 8(%rsp), %rsp
	.cfi_adjust_cfa_offset -8
	jmp *-24(%rsp)
end stubs_entry_handler

/* To an unwinder, a stub is a frame of no size that returns to `resume`, which it finds through the
 * stub's last instruction. Frames are told apart by their CFA, so this one must differ from the
 * callee's. */
function stubs_for_calls
	.cfi_def_cfa %rsp, 1
	.cfi_escape DW_CFA_val_expression, RSP, 2, DW_OP_breg_rsp, 0
	.cfi_escape DW_CFA_expression, RIP, 13, \
		DW_OP_breg_rip, 0, DW_OP_const1s, -LAYOUT_STUB_BYTES, DW_OP_and, \
		DW_OP_plus_uconst, RESUME_DISPLACEMENT, DW_OP_dup, DW_OP_deref_size, 4, \
		DW_OP_plus, DW_OP_plus_uconst, 4
	.set resume, LAYOUT_FIRST_SLOT
	.rept LAYOUT_SLOTS
	call enter_call
	call *-16(%rsp)
	call leave_call
	jmp *agent + resume(%rip)
	.fill 12, 1, 0xcc
	.set resume, resume + LAYOUT_SLOT_BYTES
	.endr

	.globl stubs_for_returns
	.hidden stubs_for_returns
stubs_for_returns:
	.set resume, 0
	.rept LAYOUT_RETURN_STUBS
	.nops 5
	call *-16(%rsp)
	call leave_call
	push probe_return_addresses + resume(%rip)
	ret
	.fill 11, 1, 0xcc
	.set resume, resume + 8
	.endr
end stubs_for_calls

function stubs_call_keeping_vectors
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	sub $LAYOUT_VECTOR_BYTES, %rsp
	and $-64, %rsp
	xor %edx, %edx
	.irp offset, 512, 520, 528, 536, 544, 552, 560, 568 /* XSAVE's header */
	mov %rdx, \offset(%rsp)
	.endr
	mov $LAYOUT_VECTOR_MASK, %eax
	xsave (%rsp)
	xchg %rdi, %rsi
	call *%rsi
	xor %edx, %edx
	mov $LAYOUT_VECTOR_MASK, %eax
	xrstor (%rsp)
	leave
	.cfi_def_cfa %rsp, 8
	ret
end stubs_call_keeping_vectors

	.section .note.GNU-stack, "", @progbits
