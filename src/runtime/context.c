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

static void record_handoff(enum wire_record_type type, const struct context *context)
{
	const struct wire_trace *trace = &context->position.request.trace;
	if (thread_make_room())
		record_moment(WIRE_HEADER(.type = type), process.clock, trace, 0);
	else
		record_drop(*trace);
}

void pythia_detach(struct pythia_context *branch)
{
	struct context *context = (struct context *)branch;
	pythia_fork(branch);
	if (!context->position.request.recorded || !thread_acquire())
		return;
	context->position.cursor.level |= LEVEL_DETACHED;
	context->keeps_request_open = true;
	record_handoff(WIRE_DETACH, context);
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
	if (context->keeps_request_open && context->position.request.recorded)
		record_handoff(WIRE_RESUME, context);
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
	struct traceparent value = { position->request.trace, position->cursor.span,
		                     position->request.trace_flags };
	traceparent_format(value, text);
	return true;
}
