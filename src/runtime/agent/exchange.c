#include "runtime/agent/exchange.h"

#include <string.h>

#include "runtime/agent/luggage.h"
#include "runtime/agent/request_type.h"
#include "runtime/agent/serving.h"
#include "runtime/agent/timing.h"

#define LONG_REPLY_BYTES 65536 /* from which sending takes a time that counts */
#define CALLEE_NAME_MAX 128

void exchange_turn_to(const struct flow *flow)
{
	struct channel *left = serving_channel(&thread.origin);
	/* Where no reply is owed, a request ends when its thread turns away. */
	bool is_over = left && (left->state == CHANNEL_REPLIED
	                                ? !left->has_more_to_send
	                                : left->kind != CHANNEL_ACCEPTED && !thread.call);
	if (left)
		flow_measure(WIRE_READING_NEXT);
	flow_switch(flow);
	if (is_over) {
		serving_finish(left);
	} else if (left && left->state == CHANNEL_SERVING && left->flow.request.recorded) {
		left->was_crowded_out = flow->origin.fd && !thread.call;
		left->ticks = flow_ticks(&left->flow.request);
	}
	thread.call = 0;
}

/* An event loop waits in one epoll set, whether it has requests or none. A wait in another set
 * amid a request is that request's own, as PostgreSQL's for a lock is. */
enum wait exchange_wait_of_epoll(int fd, int timeout_ms)
{
	if (LIKELY(thread.idle_poller == fd + 1) || !timeout_ms)
		return WAIT_FOR_EVENTS;
	const struct channel *channel = serving_channel(&thread.origin);
	if (!channel || channel->state == CHANNEL_REPLIED) {
		thread.idle_poller = fd + 1;
		return WAIT_FOR_EVENTS;
	}
	return thread.idle_poller ? WAIT_FOR_ONE : WAIT_FOR_EVENTS;
}

void exchange_wait(enum wait wait)
{
	const struct channel *channel = serving_channel(&thread.origin);
	bool leaves = wait == WAIT_FOR_EVENTS || (wait == WAIT_FOR_SEVERAL && !thread.depth);
	if (thread.origin.fd > 0)
		leaves |= !channel || channel->state == CHANNEL_REPLIED;
	else /* there is no channel by which it could come back */
		leaves &=
			thread.origin.fd == FLOW_OF_TASK && wait == WAIT_FOR_EVENTS && !thread.call;
	if (leaves)
		exchange_turn_to(&(struct flow){ 0 });
}

/* False if the flow is over, as that of a pooled connection usually is. */
static bool return_to(const struct flow *flow)
{
	if (flow_is_current(flow))
		return flow->origin.fd != 0;
	struct channel *serving = serving_channel(&flow->origin);
	if (!serving)
		return false;
	exchange_turn_to(flow);
	serving->was_crowded_out = false;
	return true;
}

static bool is_in_flow(void)
{
	if (thread.origin.fd > 0 && !serving_channel(&thread.origin))
		flow_switch(&(struct flow){ 0 });
	return thread.origin.fd != 0;
}

void exchange_connected(struct channel *channel)
{
	if (channel->kind != CHANNEL_DIALLED || !is_in_flow())
		return;
	channel->state = CHANNEL_BOUND;
	channel->flow = flow_current();
	thread.call = CALL_PENDING;
}

static uint64_t outgoing_key(const struct channel *channel)
{
	return channel->kind == CHANNEL_DATAGRAM ? channel->destination : channel->key;
}

static void record_answer(uint64_t message)
{
	const struct position *position = &thread.position;
	flow_record_reply(&position->request, message, position->cursor.span,
	                  flow_ticks(&position->request));
	thread.call = 0;
}

static void take_answer(struct channel *channel)
{
	if (channel->state == CHANNEL_CALLING)
		mail_retract(outgoing_key(channel), channel->message);
	channel->state = CHANNEL_ANSWERED;
	if (channel->is_overlapping) {
		wire_add(&process.region->flows.multiplexed, 1);
		channel->kind = CHANNEL_IGNORED;
		return;
	}
	bool is_awaited = return_to(&channel->flow);
	if (is_awaited)
		record_answer(channel->message);
	luggage_take_back(channel->key, is_awaited);
}

/* The answer to what went down one pipe comes up another. */
static bool answers_own_call(const struct wire_letter *letter)
{
	const struct request *request = &thread.position.request;
	if (letter->is_recorded)
		return letter->trace.low == request->trace.low;
	return thread.call && !request->recorded;
}

void exchange_received(struct channel *channel, int fd, struct message message)
{
	bool is_accepted = channel->kind == CHANNEL_ACCEPTED;
	if (channel->state == CHANNEL_CALLING || channel->kind == CHANNEL_DIALLED) {
		if (channel->state == CHANNEL_CALLING || channel->state == CHANNEL_ANSWERED)
			take_answer(channel);
		return;
	}
	if (is_accepted && channel->state == CHANNEL_SERVING &&
	    !serving_yield_to(channel, message)) {
		return_to(&channel->flow);
		timing_restart_request(channel);
		return;
	}

	struct wire_letter letter;
	bool has_letter = mail_claim(channel->key, channel->is_key_shared, message, &letter);
	bool may_start =
		channel->kind != CHANNEL_PEER && process.region->flows.messages_start_requests;
	if (has_letter && channel->kind == CHANNEL_PEER && answers_own_call(&letter))
		record_answer(thread.call == CALL_PENDING ? 0 : thread.call);
	else if (thread.origin.fd == FLOW_OF_FUNCTION)
		return;
	else if (has_letter || (may_start && channel->state != CHANNEL_ANSWERED))
		serving_start(channel, fd, message, has_letter ? &letter : NULL);
	else if (channel->state == CHANNEL_ANSWERED)
		take_answer(channel);
}

static void note_destination(uint64_t address)
{
	uint64_t *place =
		&process.region->flows.destinations[wire_mix(address) % WIRE_DESTINATIONS];
	if (address && wire_load(place) != address)
		wire_store(place, address);
}

static uint16_t callee_of(struct channel *channel, int fd, struct peer peer)
{
	if (channel->callee)
		return channel->callee;
	char name[CALLEE_NAME_MAX] = WIRE_CALL_PREFIX;
	channel_name_peer(fd, peer, name + strlen(name), sizeof(name) - strlen(name));
	channel->callee = request_callee_point(name);
	return channel->callee;
}

static void begin_call(struct channel *channel, int fd, struct peer peer, struct message message)
{
	channel->is_overlapping =
		channel->state == CHANNEL_CALLING && channel->kind == CHANNEL_DIALLED;
	channel->state = CHANNEL_CALLING;
	channel->flow = flow_current();
	channel->message = 0;
	if (channel->flow.request.recorded)
		channel->message = flow_begin_message(
			WIRE_HEADER(.flags = WIRE_CLIENT, .point = callee_of(channel, fd, peer)));
	if (channel->message)
		flow_record_value(&channel->flow.request, channel->message, WIRE_VALUE_EXCHANGE,
		                  channel_exchange(channel, fd));
	struct channel *caller = thread.pulse ? serving_channel(&thread.origin) : NULL;
	if (caller)
		caller->awaited = callee_of(channel, fd, peer);
	thread.call = channel->message ?: CALL_PENDING;
	note_destination(channel->destination);
	if (channel->destination || channel->kind != CHANNEL_DATAGRAM)
		mail_post(outgoing_key(channel), flow_letter(channel->message), message);
}

/* The request that a send on this channel replies to. It may have come in by another descriptor of
 * the same socket. */
static struct channel *request_on(struct channel *channel, int fd)
{
	if (channel_is_serving(channel))
		return channel;
	struct channel *current = serving_channel(&thread.origin);
	if (!current)
		return NULL;
	if (channel->kind == CHANNEL_DATAGRAM)
		return thread.origin.fd == fd + 1 ? current : NULL;
	return channel->kind == CHANNEL_ACCEPTED && !channel->is_key_shared &&
	                       current->key == channel->key
	               ? current
	               : NULL;
}

/* Its size spares other replies the system call. */
static bool is_go_ahead(struct message reply)
{
	return reply.length == PROTOCOL_GO_AHEAD_BYTES && protocol_can_peek(reply) &&
	       protocol_is_go_ahead(reply);
}

void exchange_sending(struct channel *channel, int fd, struct peer peer, struct message message)
{
	struct channel *request = request_on(channel, fd);
	if (request && !is_go_ahead(message))
		serving_reply(request, message);
	if (request || channel->kind == CHANNEL_ACCEPTED)
		return;

	bool is_bound = channel->state == CHANNEL_BOUND && return_to(&channel->flow);
	bool goes_on = channel->state == CHANNEL_CALLING && channel->kind != CHANNEL_DATAGRAM &&
	               (channel->has_more_to_send || flow_is_current(&channel->flow));
	if (goes_on && return_to(&channel->flow)) {
		thread.call = channel->message ?: CALL_PENDING;
	} else if (is_bound || is_in_flow()) {
		if (channel->kind == CHANNEL_DATAGRAM && peer.address)
			channel_identify(channel, fd, false, peer);
		begin_call(channel, fd, peer, message);
	} else if (channel->state != CHANNEL_CALLING) {
		channel->state = CHANNEL_IDLE;
		channel->flow = (struct flow){ 0 };
	}
}

void exchange_sent(struct channel *channel, size_t sent, size_t offered)
{
	channel->has_more_to_send = sent < offered;
	if (sent >= LONG_REPLY_BYTES && channel->state == CHANNEL_REPLIED)
		serving_reply(channel, (struct message){ 0 });
}

void exchange_closing(struct channel *channel)
{
	if (channel_is_serving(channel) && flow_is_current(&channel->flow) &&
	    channel->kind == CHANNEL_ACCEPTED) {
		flow_measure(WIRE_READING_NEXT);
		flow_switch(&(struct flow){ 0 });
	}
	serving_finish(channel);
}
