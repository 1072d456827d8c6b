/* Opens a recorded call: what the handlers of call sites and of entries share. Even its rare paths
 * are here, since a handler saves fewer registers around a function of its own file. */
#pragma once

#include "runtime/agent/x86_64/heat.h"
#include "runtime/agent/x86_64/records.h"
#include "runtime/usage.h"

#define ARGUMENT_BITS ((1U << WIRE_VALUE_ARGUMENTS) - 1)

ALWAYS_INLINE struct wire_probe load_probe(uint16_t number)
{
	struct wire_probe probe;
	__atomic_load(&process.region->probes[number], &probe, __ATOMIC_RELAXED);
	return probe;
}

ALWAYS_INLINE bool is_wanted(struct wire_probe probe)
{
	const struct request *request = &thread.position.request;
	return request->recorded && wire_gate_admits(probe.gate, request->sample_depth);
}

ALWAYS_INLINE bool is_routine_call(const struct registers *registers)
{
	return is_swift() && LIKELY(thread.depth < DEPTH_MAX) &&
	       LIKELY(!thread.position.request.is_measured) &&
	       LIKELY(!has_frame_within(stack_of(registers)));
}

__attribute__((noinline)) static void record_arguments(const struct frame *frame,
                                                       const struct registers *registers)
{
	for (unsigned left = frame->values & ARGUMENT_BITS; left; left &= left - 1) {
		unsigned value = __builtin_ctz(left);
		record_value(frame, value, registers->arguments[value]);
	}
	if (UNLIKELY(frame->values & 1 << WIRE_VALUE_CALLEE))
		record_value(frame, WIRE_VALUE_CALLEE, frame->callee);
}

/* Given room, and a frame that was just pushed. */
ALWAYS_INLINE void record_call(struct thread_calls *calls, struct frame *frame,
                               const struct registers *registers, uint16_t number, uint64_t ticks)
{
	record_begin(frame, number, ticks);
	struct heat *heat = calls->heat + number % HEAT_BUCKETS;
	if (UNLIKELY(count_call(heat, number, ticks)))
		judge_heat(heat, number, ticks);
	if (frame->values)
		record_arguments(frame, registers);
}

static void read_usage_first(void *context)
{
	struct frame *frame = context;
	frame->is_measured = true;
	usage_record(WIRE_READING_FIRST, frame->trace, frame->span);
}

/* Of a call that has just been recorded. */
static void start_measuring(struct frame *frame)
{
	if (UNLIKELY(thread.position.request.is_measured))
		stubs_call_keeping_vectors(read_usage_first, frame);
}
