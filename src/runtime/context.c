/* Carries a thread's position to other threads and processes. */
#include <pythia/pythia.h>

#include "runtime/thread.h"
#include "runtime/weave/strand.h"
#include "wire/traceparent.h"

/* What the library keeps in the program's struct pythia_context. */
struct __attribute__((may_alias)) context {
	/* While it is entered, these three are the ones that the thread had before. */
	struct position position;
	struct branch branch;
	struct strand strand;
	uint64_t fork;           /* its id, if it is recorded */
	bool keeps_request_open; /* detached, and not yet left for the first time */
};

_Static_assert(sizeof(struct context) <= sizeof(struct pythia_context), "it must fit the ABI");
_Static_assert(PYTHIA_TRACEPARENT_SIZE == TRACEPARENT_LENGTH + 1, "it must fit the ABI");

static void clear(struct context *context)
{
	context->position = (struct position){ 0 };
	context->branch = (struct branch){ 0 };
	strand_clear(&context->strand);
	context->fork = 0;
	context->keeps_request_open = false;
}

/* Another tracer can make nothing of a branch's id. */
static uint64_t nearest_span(void)
{
	uint64_t span = thread.position.cursor.span;
	return span == thread.branch.id ? thread.branch.span : span;
}

/* Times alone cannot tell branches that ran one after the other from steps that had to. */
static void record_fork(struct context *context)
{
	const struct position *position = &thread.position;
	if (!thread_make_room()) {
		record_drop(position->request.trace);
		return;
	}
	struct wire_record *record = record_start(WIRE_HEADER(.type = WIRE_FORK), sizeof(*record));
	record->trace = position->request.trace;
	record->span = context->fork = thread.next_id++;
	record->ticks = wire_ticks(process.clock);
	record->parent = position->cursor.span;
	wire_commit(&thread.writer, sizeof(*record));
	context->branch = (struct branch){ context->fork, nearest_span() };
	context->position.cursor.span = context->fork;
}

void pythia_fork(struct pythia_context *branch)
{
	struct context *context = (struct context *)branch;
	clear(context);
	if (!thread_acquire())
		return;
	context->position = thread.position;
	if (thread.position.request.recorded)
		record_fork(context);
	strand_fork(&context->strand.baggage);
	thread_release();
}

static void record_step(enum wire_record_type type, const struct context *context)
{
	const struct wire_trace *trace = &context->position.request.trace;
	if (thread_make_room())
		record_moment(WIRE_HEADER(.type = type), process.clock, trace, context->fork);
	else
		record_drop(*trace);
}

void pythia_join(struct pythia_context *branch)
{
	struct context *context = (struct context *)branch;
	if (context->position.request.trace.low == thread.position.request.trace.low &&
	    thread_acquire()) {
		if (context->fork && context->position.request.recorded)
			record_step(WIRE_JOIN, context);
		strand_join(&context->strand.baggage);
		thread_release();
	}
	clear(context);
}

void pythia_detach(struct pythia_context *branch)
{
	struct context *context = (struct context *)branch;
	pythia_fork(branch);
	if (!context->position.request.recorded || !thread_acquire())
		return;
	context->position.cursor.level |= LEVEL_DETACHED;
	context->keeps_request_open = true;
	record_step(WIRE_DETACH, context);
	thread_release();
}

static void swap_positions(struct context *context)
{
	struct position position = thread.position;
	thread.position = context->position;
	context->position = position;
	struct branch branch = thread.branch;
	thread.branch = context->branch;
	context->branch = branch;
	strand_swap(&context->strand);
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
		record_step(WIRE_RESUME, context);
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
	struct traceparent value = { position->request.trace, nearest_span(),
		                     position->request.trace_flags };
	traceparent_format(value, text);
	return true;
}
