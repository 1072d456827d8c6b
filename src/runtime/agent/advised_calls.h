/* Runs advice at the functions of an unmodified program.
 *
 * Calls whose end is awaited have a stack of their own, apart from the probes' frames: a call goes
 * on when its thread turns to another request, though its span does not. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

struct advised_call {
	uint64_t stack; /* its caller's stack pointer */
	/* At an entry. */
	uint16_t function;
	const uint64_t *arguments;
	bool is_tail_call;     /* it shares its stack pointer with calls that are still open */
	bool will_be_seen_out; /* it can return through a stub */
	bool is_awaited;       /* the answer */
	/* At a return. */
	uint64_t result;
};

/* These take a struct advised_call. The thread is acquired. */
void advised_call_enter(void *context);
void advised_call_return(void *context);

#pragma GCC visibility pop
