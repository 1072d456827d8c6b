#include "runtime/agent/passing.h"

#include "runtime/agent/request_type.h"
#include "runtime/agent/serving.h"
#include "runtime/agent/timing.h"
#include "runtime/sites.h"
#include "wire/protocol.h"

#define HOT __attribute__((hot)) FLATTEN

void passing_expect(int fd)
{
	__builtin_prefetch(&channels[(unsigned)fd % CHANNELS_MAX], 1);
	__builtin_prefetch(&process.region->flows);
	__builtin_prefetch(&pythia_gates[WIRE_POINT_FIRST]);
	if (!thread.pulse)
		return;
	__builtin_prefetch(&thread.pulse->lead_up[WIRE_LEAD_UP - 1], 1);
	__builtin_prefetch(hunt_orders());
}

/* NULL unless it serves in plain text, and has no recorded request. */
static struct channel *plain_channel(int fd)
{
	if (UNLIKELY((unsigned)fd >= CHANNELS_MAX))
		return NULL;
	struct channel *channel = &channels[fd];
	if (UNLIKELY(channel->epoch != channels_epoch) ||
	    UNLIKELY(channel->kind != CHANNEL_ACCEPTED) ||
	    UNLIKELY(!channel->has_spoken || channel->is_encrypted))
		return NULL;
	return UNLIKELY(channel->flow.request.recorded) && channel->state != CHANNEL_IDLE ? NULL
	                                                                                  : channel;
}

/* Whether its flow, if any, can be left without a record. */
static bool is_thread_passing(void)
{
	return LIKELY(thread.epoch == channels_epoch) && LIKELY(!thread.depth) &&
	       LIKELY(!thread.weaver) && LIKELY(!thread.position.request.recorded) &&
	       LIKELY(!thread.origin.fd || plain_channel(thread.origin.fd - 1));
}

static void turn_to(struct wire_origin origin)
{
	struct channel *left = thread.origin.fd ? &channels[thread.origin.fd - 1] : NULL;
	if (left && left->state == CHANNEL_REPLIED && !left->has_more_to_send &&
	    left->flow.origin.root == thread.origin.root)
		left->state = CHANNEL_IDLE;
	thread.position = (struct position){ .request.trace = UNRECORDED_TRACE };
	thread.origin = origin;
	thread.call = 0;
}

static bool starts_undrawn_request(const struct channel *channel, struct message message,
                                   uint16_t *type)
{
	const struct wire_flows *flows = &process.region->flows;
	if (UNLIKELY(channel->state != CHANNEL_IDLE && channel->state != CHANNEL_REPLIED) ||
	    UNLIKELY(wire_load(&flows->has_letters)) || UNLIKELY(!flows->messages_start_requests))
		return false;
	char name[PROTOCOL_TYPE_MAX];
	size_t length = request_type_read(message, channel->port, name);
	if (UNLIKELY(!length))
		return false;
	*type = request_type_point(name, length);
	return !flow_wins_next_lot(point_gate(*type));
}

static void start_request(struct channel *channel, int fd, uint16_t type)
{
	struct wire_origin origin = { .root = ++thread.lots, .fd = fd + 1, .type = type };
	struct wire_pulse *pulse = pulse_own();
	if (pulse) {
		pulse_take_up(pulse);
		timing_start_request(pulse, channel, fd, type);
	}
	turn_to(origin);
	channel->flow = (struct flow){ .request.trace = UNRECORDED_TRACE, .origin = origin };
	channel->state = CHANNEL_SERVING;
	channel->has_failed = channel->has_more_to_send = channel->was_crowded_out = false;
}

HOT bool passing_received(int fd, struct message message)
{
	if (!thread_acquire())
		return false;
	struct channel *channel = plain_channel(fd);
	uint16_t type = 0;
	bool passes = channel && message.length && is_thread_passing() &&
	              starts_undrawn_request(channel, message, &type);
	if (LIKELY(passes))
		start_request(channel, fd, type);
	thread_release();
	return passes;
}

HOT bool passing_sending(int fd, size_t size)
{
	if (UNLIKELY(size > SHORT_REPLY_BYTES) || UNLIKELY(size == PROTOCOL_GO_AHEAD_BYTES) ||
	    !thread_acquire())
		return false;
	struct channel *channel = plain_channel(fd);
	bool passes = channel && channel_is_serving(channel) && is_thread_passing();
	if (LIKELY(passes)) {
		struct wire_pulse *pulse = pulse_own();
		if (pulse)
			timing_reply(pulse, channel);
		if (!flow_is_current(&channel->flow))
			turn_to(channel->flow.origin);
		channel->state = CHANNEL_REPLIED;
		channel->has_more_to_send = false;
		thread.origin.replies++;
	}
	thread_release();
	return passes;
}
