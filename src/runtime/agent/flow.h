/* Flows: which request a thread works for, where nobody says so.
 *
 * A flow is one request's stay in this process. Threads enter and leave it as their I/O shows, and
 * it lasts until its answer. All of this needs the thread to be acquired. */
#pragma once

#include "runtime/agent/agent.h"
#include "runtime/usage.h"

#pragma GCC visibility push(hidden)

/* A request that is not recorded still needs a trace id, to count as one. */
#define UNRECORDED_TRACE ((struct wire_trace){ .low = 1 })

/* It is copied freely, and a copy may outlast the request. */
struct flow {
	struct request request; /* zero for no flow */
	struct wire_origin origin;
};

struct flow flow_current(void);
static inline bool flow_is_current(const struct flow *flow)
{
	return flow->origin.root == thread.origin.root && flow->origin.fd == thread.origin.fd;
}

/* Ends the calls that are open in the current one. A zero flow is none. */
void flow_switch(const struct flow *flow);

/* A stay in a request that came in by a channel is measured from flow_switch() to the last call of
 * this. Other flows have no span, or that of a probed call. */
static inline void flow_measure(enum wire_reading reading)
{
	const struct request *request = &thread.position.request;
	if (UNLIKELY(request->is_measured) && request->recorded && thread.origin.fd > 0)
		usage_record(reading, request->trace, thread.origin.root);
}

/* A new request, which is recorded with a chance that `gate` sets. Returns its sample shift. */
uint8_t flow_draw_request(struct request *request, uint8_t gate);
bool flow_wins_next_lot(uint8_t gate); /* a look ahead at that, which draws nothing */
struct request flow_request_of(struct wire_trace trace, bool is_recorded);
struct wire_letter flow_letter(uint64_t message); /* for the current flow */

/* These record nothing for a request that is not recorded; an id is then 0. */

uint64_t flow_begin_span(const struct request *request, uint64_t header, uint64_t parent,
                         uint64_t ticks);
void flow_end_span(const struct request *request, uint64_t span, uint8_t flags, uint64_t ticks);
void flow_record_value(const struct request *request, uint64_t span, enum wire_value which,
                       uint64_t value); /* unless it is 0 */
/* Something that the current flow sends off. Its span has no length until it is answered. */
uint64_t flow_begin_message(uint64_t header);
/* Stretches a message's or a request's span up to `ticks`. `waiter` is a message's new parent. */
void flow_record_reply(const struct request *request, uint64_t span, uint64_t waiter,
                       uint64_t ticks);

static inline uint64_t flow_ticks(const struct request *request)
{
	return request->recorded ? wire_ticks(process.clock) : 0;
}

#pragma GCC visibility pop
