/* Carries a thread's position to other threads and processes. */
#include <pythia/pythia.h>

#include "runtime/thread.h"
#include "runtime/traceparent.h"

/* What the library keeps in the program's struct pythia_context. */
struct __attribute__((may_alias)) context {
	struct position position; /* while it is entered, the one that the thread had before */
	bool keeps_request_open;  /* detached, and not yet left for the first time */
};

_Static_assert(sizeof(struct context) <= sizeof(struct pythia_context), "it must fit the ABI");
_Static_assert(PYTHIA_TRACEPARENT_SIZE == TRACEPARENT_LENGTH + 1, "it must fit the ABI");

void pythia_fork(struct pythia_context *branch)
{
	*branch = (struct pythia_context){ 0 };
	if (!thread_acquire())
		return;
	((struct context *)branch)->position = thread.position;
	thread_release();
}

void pythia_join(struct pythia_context *branch)
{
	*branch = (struct pythia_context){ 0 };
}

void pythia_detach(struct pythia_context *branch)
{
	struct context *context = (struct context *)branch;
	pythia_fork(branch);
	if (!context->position.recorded || !thread_acquire())
		return;
	context->position.next_flags = WIRE_ASYNC;
	context->keeps_request_open = true;
	record_moment((struct wire_header){ .type = WIRE_DETACH }, context->position.trace, 0);
	thread_release();
}

static void swap_positions(struct context *context)
{
	struct position position = thread.position;
	thread.position = context->position;
	context->position = position;
}

void pythia_enter(struct pythia_context *handle)
{
	if (!thread_acquire())
		return;
	swap_positions((struct context *)handle);
	thread_release();
}

void pythia_leave(struct pythia_context *handle)
{
	struct context *context = (struct context *)handle;
	if (!thread_acquire())
		return;
	swap_positions(context);
	if (context->keeps_request_open && context->position.recorded)
		record_moment((struct wire_header){ .type = WIRE_RESUME }, context->position.trace,
		              0);
	context->keeps_request_open = false;
	thread_release();
}

bool pythia_traceparent(char text[PYTHIA_TRACEPARENT_SIZE])
{
	const struct position *position = &thread.position;
	if (thread.busy || !position_in_request(position)) {
		text[0] = '\0';
		return false;
	}
	struct traceparent value = { position->trace, position->span, position->trace_flags };
	traceparent_format(value, text);
	return true;
}
