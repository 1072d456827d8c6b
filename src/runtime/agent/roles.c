#include "runtime/agent/roles.h"

#include "runtime/agent/exchange.h"
#include "runtime/agent/luggage.h"
#include "runtime/agent/mail.h"
#include "runtime/agent/serving.h"
#include "runtime/pulse.h"

static uint64_t queue_key(uint64_t item)
{
	return wire_mix(item) + identity_serial(wire_load(process.identity));
}

static void enqueue(uint64_t item)
{
	if (!position_in_request(&thread.position))
		return;
	uint64_t wait =
		flow_begin_message(WIRE_HEADER(.flags = WIRE_PROBED, .point = WIRE_BUILTIN_QUEUE));
	mail_post(queue_key(item), flow_letter(wait), (struct message){ 0 });
}

static void begin_stint(void)
{
	struct wire_pulse *pulse = pulse_take();
	if (pulse)
		pulse_take_up(pulse);
}

/* A loop's turn goes on until it waits. Any other thread may be idle from here on. */
static void end_stint(void)
{
	struct wire_pulse *pulse = pulse_own();
	if (pulse && !pulse->is_loop)
		pulse_rest(pulse);
	else
		pulse_pass(STINT_LEFT);
}

static void dequeue(uint64_t item)
{
	struct wire_letter letter;
	if (!mail_claim(queue_key(item), true, (struct message){ 0 }, &letter)) {
		exchange_turn_to(&(struct flow){ 0 });
		return;
	}
	struct flow flow = { flow_request_of(letter.trace, letter.is_recorded),
		             { .root = letter.root, .fd = letter.fd } };
	const struct channel *channel = serving_channel(&flow.origin);
	flow.origin.type = channel ? channel->flow.origin.type : 0;
	begin_stint();
	exchange_turn_to(&flow);
	luggage_receive(letter.parcel, false);
	flow_record_reply(&flow.request, letter.parent, letter.root, flow_ticks(&flow.request));
}

void role_enter(void *context)
{
	struct role_call *call = context;
	struct wire_probe *probe = &call->probe;
	enum wire_role role = probe->role;
	bool has_key = probe->key < WIRE_VALUE_ARGUMENTS;
	probe->role = WIRE_ROLE_NONE;

	if (role == WIRE_ROLE_REQUEST && !position_in_request(&thread.position)) {
		begin_stint();
		call->sample_shift = flow_draw_request(&thread.position.request, probe->gate);
		thread.position.cursor = (struct cursor){ 0 };
		thread.origin = (struct wire_origin){ .root = thread.lots, .fd = FLOW_OF_FUNCTION };
		luggage_receive(0, false);
		probe->role = role;
		probe->gate = wire_gate(true, 0);
	} else if (role == WIRE_ROLE_ENQUEUE && has_key) {
		enqueue(call->values[probe->key]);
	} else if (role == WIRE_ROLE_DEQUEUE && has_key) {
		dequeue(call->values[probe->key]);
	} else if (role == WIRE_ROLE_DEQUEUE) {
		exchange_turn_to(&(struct flow){ 0 });
		probe->role = role;
	}
}

void role_recorded(void *context)
{
	const struct role_call *call = context;
	if (call->probe.role != WIRE_ROLE_REQUEST)
		return;
	thread.origin.root = thread.position.cursor.span;
	flow_record_value(&thread.position.request, thread.origin.root, WIRE_VALUE_SAMPLE_SHIFT,
	                  call->sample_shift);
}

void role_leave(void *context)
{
	const struct role_call *call = context;
	if (call->probe.role == WIRE_ROLE_REQUEST) {
		end_stint();
		thread.position = (struct position){ 0 };
		thread.origin = (struct wire_origin){ 0 };
		luggage_receive(0, false);
	} else if (call->values) {
		dequeue(*call->values);
	}
}
