/* Shuts the gate of a probe that is called too often. */
#pragma once

#include "runtime/agent/x86_64/frames.h"

#define HEAT_STRIDE 256                /* calls between two looks at their pace */
#define CALLS_PER_REQUEST_MAX 4096     /* of one probe */
#define ALL_CALLS_PER_REQUEST_MAX 8192 /* of those that are called a stride or more */

/* A loop's whole body may be probed, and would flood the ring before any one probe is too hot. */
static uint32_t count_stride(void)
{
	struct thread_calls *calls = own_calls();
	if (calls->heated_trace != thread.position.request.trace.low)
		calls->heated_calls = 0;
	calls->heated_trace = thread.position.request.trace.low;
	return calls->heated_calls += HEAT_STRIDE;
}

__attribute__((noinline, cold)) static void judge_heat(struct heat *heat, uint16_t number,
                                                       uint64_t ticks)
{
	uint64_t hot_ticks = wire_load(&process.region->flows.hot_ticks);
	struct wire_probe *probe = &process.region->probes[number];
	bool is_flood =
		count_stride() > ALL_CALLS_PER_REQUEST_MAX || heat->calls >= CALLS_PER_REQUEST_MAX;
	/* Even with no budget, a search learns nothing from requests that overflow their ring. */
	bool is_limited = hot_ticks || !wire_load(&probe->is_pinned);
	if (ticks - heat->ticks < HEAT_STRIDE * hot_ticks || (is_limited && is_flood)) {
		wire_store(&probe->gate, 0);
		wire_store(&probe->is_hot, 1);
	}
	heat->ticks = ticks;
}

/* Returns whether it is time to judge. */
ALWAYS_INLINE bool count_call(struct heat *heat, uint16_t number, uint64_t ticks)
{
	uint32_t tag = (uint32_t)thread.position.request.trace.low ^ number;
	if (heat->tag != tag)
		*heat = (struct heat){ .tag = tag, .ticks = ticks };
	return ++heat->calls % HEAT_STRIDE == 0;
}
