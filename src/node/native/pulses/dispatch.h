/* Tells an event loop's handler of requests from its other work.
 *
 * A loop that sends its replies at the end of a turn is, to the hooks, still in its last request
 * while its timers run. But if it reads each request in a callback, it handles it there too. */
#pragma once

#include "inject/stack.h"

/* It is zero if the loop is not known to be such a one. */
struct dispatch {
	const struct function *loop;   /* the innermost that leads to both the wait and the read */
	const struct function *around; /* its caller, which may run the timers */
	const struct function *callback; /* that it calls through a pointer, and that reads */
	uint64_t call_address; /* in the loop; other callbacks that are called there may read too */
};

/* Finds it from the agent's landmarks, and wipes those. False if there are none yet. */
bool dispatch_take(struct target *target, struct dispatch *out);
/* Whether the stack shows the loop at work, but not in that callback. */
bool dispatch_is_elsewhere(struct dispatch dispatch, const struct target *target,
                           const struct stack *stack);
