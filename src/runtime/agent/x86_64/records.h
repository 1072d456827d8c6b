/* Writes a frame's records into the thread's ring. */
#pragma once

#include "runtime/agent/x86_64/frames.h"
#include "runtime/agent/x86_64/stubs.h"

#define CALL_BYTES_MAX (sizeof(struct wire_record) + WIRE_VALUE_COUNT * WIRE_SHORT_RECORD)

static inline void read_clock(void *ticks)
{
	*(uint64_t *)ticks = wire_ticks(process.clock);
}

ALWAYS_INLINE uint64_t now_ticks(void)
{
	if (LIKELY(process.clock == WIRE_CLOCK_TSC))
		return __builtin_ia32_rdtsc();
	uint64_t ticks = 0;
	stubs_call_keeping_vectors(read_clock, &ticks);
	return ticks;
}

ALWAYS_INLINE bool has_room(void)
{
	return LIKELY(thread.identity == wire_load(process.identity)) &&
	       LIKELY(thread.writer.head + CALL_BYTES_MAX < thread.writer.limit);
}

ALWAYS_INLINE bool is_swift(void)
{
	return has_room() && LIKELY(process.clock == WIRE_CLOCK_TSC);
}

static inline void restock(void *trace)
{
	thread_restock();
	if (trace && !has_room())
		record_drop(*(struct wire_trace *)trace);
}

/* It may empty the stack of frames, if that was another process's. */
ALWAYS_INLINE bool make_room(struct wire_trace *trace)
{
	if (has_room())
		return true;
	stubs_call_keeping_vectors(restock, trace);
	return has_room();
}

ALWAYS_INLINE void record_short(uint64_t header, const struct frame *frame, uint64_t word)
{
	struct wire_record *record = record_start(header, WIRE_SHORT_RECORD);
	record->trace = frame->trace;
	record->span = frame->span;
	record->ticks = word;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}

ALWAYS_INLINE void record_value(const struct frame *frame, enum wire_value value, uint64_t bits)
{
	uint64_t header = WIRE_HEADER(.type = WIRE_INT, .flags = WIRE_PROBED);
	record_short(header | WIRE_HEADER(.point = 1) * value, frame, bits);
}

/* Given room. */
ALWAYS_INLINE void record_begin(struct frame *frame, uint16_t number, uint64_t ticks)
{
	struct position *position = &thread.position;
	uint8_t flags = WIRE_PROBED | (position->cursor.level & LEVEL_DETACHED);
	struct wire_record *record =
		record_start(WIRE_HEADER(.type = WIRE_BEGIN) | WIRE_HEADER(.flags = 1) * flags |
	                             WIRE_HEADER(.point = 1) * number,
	                     sizeof(*record));
	record->ticks = ticks;
	record->trace = frame->trace = position->request.trace;

	struct cursor outer = frame->outer = position->cursor;
	uint64_t span = frame->span = thread.next_id++;
	record->span = span;
	record->parent = outer.span;
	position->cursor = cursor_within(outer, span);
	wire_commit(&thread.writer, sizeof(*record));
}

/* Given room. `result` is NULL if the call was not seen to return. */
ALWAYS_INLINE void record_return(const struct frame *frame, uint64_t ticks, const uint64_t *result)
{
	record_short(WIRE_HEADER(.type = WIRE_END), frame, ticks);
	if (frame->values & 1 << WIRE_VALUE_RESULT && result)
		record_value(frame, WIRE_VALUE_RESULT, *result);
}
