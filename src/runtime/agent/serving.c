#include "runtime/agent/serving.h"

#include <string.h>

#include "runtime/agent/luggage.h"
#include "runtime/agent/request_type.h"
#include "runtime/agent/timing.h"
#include "runtime/sites.h"
#include "wire/protocol.h"
#include "wire/public_type.h"

/* A smaller size costs no time. It would only seem to, where a slow key has a longer name. */
#define LARGE_REQUEST_BYTES 4096

/* Any thread may take the next datagram while this one is served. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct channel datagram;

struct channel *serving_channel(const struct wire_origin *origin)
{
	if (origin->fd <= 0)
		return NULL;
	struct channel *channel = channel_at(origin->fd - 1);
	if (channel && channel->kind == CHANNEL_DATAGRAM)
		channel = &datagram;
	return channel && channel_is_serving(channel) && channel->flow.origin.root == origin->root
	               ? channel
	               : NULL;
}

static uint16_t type_of(struct channel *channel, struct message message)
{
	char name[PROTOCOL_TYPE_MAX];
	size_t length = request_type_read(message, channel->port, name);
	if (UNLIKELY(channel->may_be_midway) && protocol_may_be_midway(message) &&
	    !request_type_is_known(name, length))
		length = 0;
	channel->may_be_midway = false;
	return request_type_point(name, length ?: wire_type_of_port(channel->port, name));
}

/* Returns the span, or 0 if the request is not recorded. */
static uint64_t begin_request(struct request *request, uint16_t type, struct message message,
                              const struct wire_letter *letter)
{
	uint64_t header = WIRE_HEADER(.type = WIRE_BEGIN, .flags = WIRE_SERVER | WIRE_MAY_BE_LATE,
	                              .point = type);
	if (letter) {
		*request = flow_request_of(letter->trace, letter->is_recorded && letter->parent);
		return flow_begin_span(request, header, letter->parent, flow_ticks(request));
	}

	uint8_t shift = flow_draw_request(request, point_gate(type));
	if (LIKELY(!request->recorded))
		return 0;
	struct traceparent caller = { 0 };
	if (protocol_traceparent(message, &caller))
		*request = flow_request_of(caller.trace, true);
	uint64_t span = flow_begin_span(request, header, caller.parent, flow_ticks(request));
	flow_record_value(request, span, WIRE_VALUE_SAMPLE_SHIFT, shift);
	return span;
}

void serving_start(struct channel *channel, int fd, struct message message,
                   const struct wire_letter *letter)
{
	struct wire_pulse *pulse = pulse_take();
	if (pulse)
		pulse_take_up(pulse);
	exchange_turn_to(&(struct flow){ .origin.fd = FLOW_OF_NEXT_REQUEST });
	if (UNLIKELY(thread.identity != wire_load(process.identity)))
		thread_restock(); /* the node finds a thread by its ring, even if it records nothing
		                   */
	uint16_t type = type_of(channel, message);
	if (channel->kind == CHANNEL_DATAGRAM) {
		serving_finish(&datagram);
		datagram.kind = CHANNEL_DATAGRAM;
		channel = &datagram;
	}
	serving_finish(channel);
	if (pulse)
		timing_start_request(pulse, channel, fd, type);

	struct flow *flow = &channel->flow;
	uint64_t span = begin_request(&flow->request, type, message, letter);
	flow->request.recorded = span != 0;
	if (span && !letter)
		flow_record_value(&flow->request, span, WIRE_VALUE_EXCHANGE,
		                  channel_exchange(channel, fd));
	/* Without a span, any number tells this request from the channel's others. */
	flow->origin =
		(struct wire_origin){ .root = span ?: ++thread.lots, .fd = fd + 1, .type = type };
	channel->state = CHANNEL_SERVING;
	channel->may_be_http = span && protocol_may_be_http(message);
	channel->request_bytes = 0;
	channel->reader = thread.ring_index;
	channel->serial = identity_serial(wire_load(process.identity));
	channel->has_failed = channel->has_more_to_send = channel->was_crowded_out = false;
	flow_switch(flow);
	if (UNLIKELY(queries_are_installed()))
		luggage_start_request(channel, letter);
}

void serving_count_bytes(int fd, size_t size)
{
	struct channel *channel =
		thread.origin.fd == fd + 1 ? serving_channel(&thread.origin) : NULL;
	if (channel)
		channel->request_bytes += size;
}

/* Only a type that is known will do: more of the same request may start with any word. */
bool serving_yield_to(struct channel *channel, struct message message)
{
	char name[PROTOCOL_TYPE_MAX];
	size_t length = request_type_read(message, channel->port, name);
	if (!length || !request_type_is_known(name, length))
		return false;
	channel->state = CHANNEL_REPLIED; /* so that it ends when its thread turned away */
	serving_finish(channel);
	return true;
}

static void record_crowding(const struct channel *channel, uint64_t until_ticks)
{
	const struct flow *flow = &channel->flow;
	uint64_t header = WIRE_HEADER(.type = WIRE_BEGIN, .flags = WIRE_PROBED,
	                              .point = WIRE_BUILTIN_OTHER_REQUESTS);
	uint64_t span = flow_begin_span(&flow->request, header, flow->origin.root, channel->ticks);
	flow_end_span(&flow->request, span, 0, until_ticks);
}

static void come_back(const struct channel *channel, uint64_t ticks)
{
	/* A pool's thread that came only to reply does another request's work next. */
	thread.position.request = flow_request_of(channel->flow.request.trace, false);
	if (thread_make_room() && thread.ring_index != channel->reader)
		wire_add(&process.region->flows.handed_over, 1);
	else if (channel->was_crowded_out)
		record_crowding(channel, ticks);
}

void serving_reply(struct channel *channel, struct message message)
{
	const struct flow *flow = &channel->flow;
	struct wire_pulse *pulse = pulse_take();
	if (pulse)
		timing_reply(pulse, channel);
	bool comes_back = !flow_is_current(flow);
	if (comes_back)
		exchange_turn_to(flow);
	if (flow->request.recorded) {
		flow_measure(WIRE_READING_NEXT);
		uint64_t ticks = flow_ticks(&flow->request);
		if (channel->state == CHANNEL_SERVING && comes_back)
			come_back(channel, ticks);
		if (channel->state == CHANNEL_SERVING && channel->may_be_http)
			channel->has_failed =
				protocol_can_peek(message) && protocol_is_failure(message);
		channel->ticks = ticks;
		flow_record_reply(&flow->request, flow->origin.root, 0, ticks);
	}
	if (UNLIKELY(thread.weaver || channel->occurrence) && channel->state == CHANNEL_SERVING)
		luggage_answer_request(channel);
	channel->state = CHANNEL_REPLIED;
	thread.origin.replies++;
}

void serving_finish(struct channel *channel)
{
	if (!channel_is_serving(channel))
		return;
	const struct flow *flow = &channel->flow;
	bool has_replied = channel->state == CHANNEL_REPLIED;
	channel->state = CHANNEL_IDLE;
	luggage_finish_request(channel);
	/* A forked child has a copy of the request, which is still its parent's to end. */
	if (!flow->request.recorded ||
	    channel->serial != identity_serial(wire_load(process.identity)))
		return;
	if (channel->request_bytes >= LARGE_REQUEST_BYTES)
		flow_record_value(&flow->request, flow->origin.root, WIRE_VALUE_REQUEST_BYTES,
		                  channel->request_bytes);
	flow_end_span(&flow->request, flow->origin.root, channel->has_failed ? WIRE_FAILED : 0,
	              has_replied ? channel->ticks : flow_ticks(&flow->request));
}
