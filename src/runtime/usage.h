/* Measuring: a thread reads its own usage as it enters and leaves the spans of a measured request.
 * The readings are recorded as they are, so no span has to remember one. */
#pragma once

#include "runtime/thread.h"

#pragma GCC visibility push(hidden)

/* Whether the node has found it safe. If not, this asks it to look. */
__attribute__((cold)) bool usage_is_permitted(void);

/* For a recorded request, as it comes into this process. */
static inline bool usage_is_wanted(uint8_t sample_depth)
{
	uint8_t gate = wire_load(&process.region->measuring_gate);
	return UNLIKELY(wire_gate_admits(gate, sample_depth)) && usage_is_permitted();
}

/* It must lie between the span's begin and its end. The thread is acquired, and errno is kept. */
__attribute__((cold)) void usage_record(enum wire_reading reading, struct wire_trace trace,
                                        uint64_t span);

#pragma GCC visibility pop
