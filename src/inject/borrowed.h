/* A thread of the target that makes calls for us. No code is written for it.
 *
 * The thread's state goes into a signal frame on its own stack, and the thread is always on its way
 * to the rt_sigreturn that loads it. We catch it at the entry of that system call, and have it make
 * another first. If we die at any moment, nobody catches it, and it restores itself.
 * Between two calls it rests at the start of libc's restorer.
 *
 * To catch it so after a function would take two stops for each system call of that function. So we
 * send it a bell instead: a signal that it would ignore, and that stays blocked until the function
 * has returned. A traced thread stops even for such a signal. */
#pragma once

#include "inject/safe_point.h"
#include "inject/x86_64/signal_frame.h"

#define BORROW_SCRATCH_BYTES 256

struct borrowed {
	struct tracee tracee;
	uint64_t scratch;        /* memory of the target, for arguments */
	uint64_t caught_signals; /* those that its process has a handler for */
	/* Why a watched function may have failed: the last of its system calls that did. */
	long failed_system_call;
	int failed_errno;

	struct thread_state saved;
	uint64_t frame, outer_frame, errno_address;
	int bell; /* 0 if it can have none */
	int saved_errno;
	bool is_lost; /* it has ended, or is left to finish by itself */
};

/* Takes over `thread->tracee`, which is stopped and fit for that use, given `caught_signals`. If
 * this fails, the thread is as it was. Either way the caller frees `saved.extended`. */
int borrowed_begin(struct borrowed *thread, enum thread_use use);
void borrowed_end(struct borrowed *thread);

/* Its result, or a negative errno. It must not be one that waits. */
long borrowed_system_call(struct borrowed *thread, long number,
                          const uint64_t arguments[CALL_ARGUMENTS_MAX]);

/* What the function returns is not known. */
typedef int borrowed_caller(struct borrowed *thread, uint64_t function,
                            const uint64_t arguments[CALL_ARGUMENTS_MAX]);
borrowed_caller borrowed_call;
borrowed_caller borrowed_call_watched; /* slower: it looks at each system call */

#define ARGUMENTS(...) ((const uint64_t[CALL_ARGUMENTS_MAX]){ __VA_ARGS__ })
