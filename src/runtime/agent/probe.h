/* Probes: records the calls that come through the stubs, as spans of the thread's request.
 *
 * The calls that are open form a stack of frames per thread. It serves only the records, and a
 * frame is known by its caller's stack pointer: one that longjmp or an exception has skipped is
 * closed at the next sign of life from further out. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

/* As the stubs leave them on the stack. */
struct registers {
	uint64_t arguments[WIRE_VALUE_ARGUMENTS];
	uint64_t r10, r11, rbp, flags, rax;
	uint64_t next; /* at an entry: the slot's number, to be replaced by where to go */
	uint64_t callee;
	uint64_t return_address;
};

bool probes_prepare(void);

/* Ends the thread's open calls, as it turns to another request. The thread is acquired. */
void probes_close_all(void);

/* For the stubs. */
void probe_call(const struct registers *registers);
bool probe_entry(struct registers *registers); /* true if `next` is a return stub */
void probe_return(const struct registers *registers);

#pragma GCC visibility pop
