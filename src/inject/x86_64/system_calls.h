/* What a stop does to the system call that a thread is in. */
#pragma once

#include "inject/x86_64/registers.h"

/* It would return having done part of its work, or the thread cannot stop until it is over. */
bool system_call_forbids_stop(const struct system_call *call);
/* With EINTR, unless the tracer makes it restartable. */
bool system_call_fails_after_stop(const struct system_call *call);
/* It would begin its timeout anew, so that frequent stops would keep it from ever running out. */
bool system_call_forgets_time(const struct system_call *call);

/* The rest take the registers of a stopped thread. */

/* Some calls fail with EINTR after any stop. This has them restart, unless a signal handler runs
 * first. False if there is nothing to change. */
bool system_call_make_restartable(struct registers *registers);
/* The kernel keeps what is left of its wait, and would forget that at an rt_sigreturn. */
bool system_call_has_remainder(const struct registers *registers);
/* It was waiting for work or for time to pass, as no thread does under one of libc's own locks. */
bool system_call_was_idle(const struct registers *registers);
/* It has just done I/O, as no allocator does. A busy server is nearly always stopped here. */
bool system_call_was_io(const struct registers *registers);
/* The registers with which it will go on, once the kernel has arranged any restart. */
struct registers system_call_restarted(const struct registers *registers);
