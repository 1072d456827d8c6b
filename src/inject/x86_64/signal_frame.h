/* Builds what the kernel would leave on a stack for a signal handler. A function that is entered
 * with the stack pointer at such a frame returns to libc's restorer, whose rt_sigreturn loads the
 * whole state of the thread from it. */
#pragma once

#include "inject/target.h"
#include "inject/x86_64/registers.h"

/* The restorer runs with the stack pointer this far above a frame. */
#define RETURN_ADDRESS_BYTES 8

struct thread_state {
	struct registers registers;
	struct extended_state extended;
	uint64_t blocked_signals;
};

/* Writes a frame below `*top`, and lowers that to the frame's address. */
int signal_frame_push(const struct target *target, const struct thread_state *state, uint64_t *top);

/* Both are found in libc's code, and are 0 if it is not as expected. */
uint64_t libc_restorer(const struct mapped_module *libc);
uint64_t libc_errno_address(const struct target *target, const struct mapped_module *libc,
                            const struct registers *registers);
