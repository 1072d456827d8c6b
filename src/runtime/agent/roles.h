/* What the engineer has said of a function: that each call is a request, or that it works a queue.
 * The thread is acquired. Each function takes a struct role_call. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

struct role_call {
	struct wire_probe probe;
	const uint64_t *values; /* on entering, the arguments; on leaving, the result or NULL */
	uint8_t sample_shift;
};

/* Leaves in `probe` the gate for this call, and its role if its return matters. */
void role_enter(void *context);
void role_recorded(void *context); /* once the call's span has begun */
void role_leave(void *context);

#pragma GCC visibility pop
