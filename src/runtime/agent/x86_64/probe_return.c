/* A call returns through its stub, or is found to have ended without. */
#include "runtime/agent/advised_calls.h"
#include "runtime/agent/roles.h"
#include "runtime/agent/x86_64/records.h"
#include "runtime/usage.h"

ALWAYS_INLINE void step_out_of(const struct frame *frame)
{
	if (LIKELY(frame->trace.low == thread.position.request.trace.low))
		thread.position.cursor = frame->outer;
}

static void read_usage_next(void *context)
{
	const struct frame *frame = context;
	usage_record(WIRE_READING_NEXT, frame->trace, frame->span);
}

static void close_frame(const uint64_t *result)
{
	struct frame *frame = &own_calls()->frames[--thread.depth];
	if (UNLIKELY(frame->is_measured))
		stubs_call_keeping_vectors(read_usage_next, frame);
	if (frame->span && make_room(&frame->trace))
		record_return(frame, now_ticks(), result);
	if (frame->span)
		step_out_of(frame);
	if (frame->role)
		stubs_call_keeping_vectors(
			role_leave,
			&(struct role_call){ .probe.role = frame->role, .values = result });
}

__attribute__((noinline)) void frames_close_within(uint64_t stack)
{
	while (has_frame_within(stack))
		close_frame(NULL);
}

void probes_close_all(void)
{
	frames_close_within(UINT64_MAX);
}

__attribute__((noinline)) static void handle_any_return(const struct registers *registers)
{
	uint64_t stack = stack_of(registers);
	if (thread.awaited)
		stubs_call_keeping_vectors(
			advised_call_return,
			&(struct advised_call){ .stack = stack, .result = registers->rax });
	/* Several have this very stack pointer if one jumped to the next, as its tail call. */
	while (has_frame_within(stack)) {
		bool is_own = own_calls()->frames[thread.depth - 1].stack == stack;
		close_frame(is_own ? &registers->rax : NULL);
	}
	thread_release();
}

/* The innermost frame, if it is recorded and is all that ends here; or NULL. */
ALWAYS_INLINE const struct frame *routine_return(uint64_t stack)
{
	if (UNLIKELY(!thread.depth || thread.awaited) || !is_swift())
		return NULL;
	const struct frame *frame = &own_calls()->frames[thread.depth - 1];
	bool is_alone = thread.depth == 1 || frame[-1].stack > stack;
	bool is_plain = !frame->role && !frame->is_measured;
	return LIKELY(frame->stack == stack && is_alone && frame->span && is_plain) ? frame : NULL;
}

void probe_return(const struct registers *registers)
{
	if (!thread_acquire())
		return;
	const struct frame *frame = routine_return(stack_of(registers));
	if (!frame) {
		handle_any_return(registers);
		return;
	}
	thread.depth--;
	record_return(frame, __builtin_ia32_rdtsc(), &registers->rax);
	step_out_of(frame);
	thread_release();
}
