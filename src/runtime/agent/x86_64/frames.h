/* The calls that a thread has open. */
#pragma once

#include "runtime/agent/probe.h"

#define DEPTH_MAX 96
#define HEAT_BUCKETS 256

struct frame {
	uint64_t stack, callee;
	uint64_t span; /* 0 if the frame is there only for its role */
	struct wire_trace trace;
	struct cursor outer;
	uint8_t values, role; /* as in its probe */
	bool is_measured;
};

/* Too large for the static thread-local storage that a late library can count on. */
struct thread_calls {
	struct frame frames[DEPTH_MAX];
	struct heat {
		uint32_t tag, calls; /* of a probe in a request */
		uint64_t ticks;
	} heat[HEAT_BUCKETS];
	uint64_t heated_trace;
	uint32_t heated_calls; /* in that request, in whole strides */
};

#pragma GCC visibility push(hidden)
extern struct thread_calls *probe_calls_by_ring;
void frames_close_within(uint64_t stack); /* as calls that were not seen to return */
#pragma GCC visibility pop

/* The thread must have a ring, as it does while it has frames. */
ALWAYS_INLINE struct thread_calls *own_calls(void)
{
	return &probe_calls_by_ring[thread.ring_index];
}

ALWAYS_INLINE uint64_t stack_of(const struct registers *registers)
{
	return (uintptr_t)(registers + 1);
}

ALWAYS_INLINE bool has_frame_within(uint64_t stack)
{
	return thread.depth && own_calls()->frames[thread.depth - 1].stack <= stack;
}

ALWAYS_INLINE struct frame *push_frame(struct thread_calls *calls,
                                       const struct registers *registers, uint64_t callee,
                                       uint8_t values, uint8_t role)
{
	struct frame *frame = calls->frames + thread.depth++;
	frame->stack = stack_of(registers);
	frame->callee = callee;
	frame->values = values;
	frame->role = role;
	frame->is_measured = false;
	return frame;
}
