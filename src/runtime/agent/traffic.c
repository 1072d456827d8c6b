#include "runtime/agent/traffic.h"

#include <unistd.h>

#include "runtime/agent/serving.h"
#include "wire/protocol.h"

/* Returns NULL, or the channel with the thread acquired. */
static inline struct channel *acquire(int fd)
{
	struct channel *channel = channel_at(fd);
	if (!channel || channel->kind == CHANNEL_IGNORED || !thread_acquire())
		return NULL;
	if (UNLIKELY(thread.epoch != channels_epoch)) {
		thread.epoch = channels_epoch;
		if (thread.origin.fd > 0) { /* its flow was an earlier node's */
			thread.depth = 0;
			flow_switch(&(struct flow){ 0 });
		}
	}
	return channel;
}

void traffic_opened(int fd, bool was_accepted, struct peer peer)
{
	struct channel *channel = channel_at(fd);
	if (!channel || !thread_acquire())
		return;
	serving_finish(channel);
	channel_identify(channel, fd, was_accepted, peer);
	exchange_connected(channel);
	thread_release();
}

void traffic_encrypted(int fd)
{
	struct channel *channel = acquire(fd);
	if (!channel)
		return;
	if (channel->kind == CHANNEL_UNKNOWN)
		channel_identify(channel, fd, false, NO_PEER);
	channel->is_encrypted = true;
	thread_release();
}

/* A child of vfork() or posix_spawn() shares our memory, but closes descriptors of its own. */
static bool is_borrowing_memory(void)
{
	uint64_t identity = wire_load(process.identity);
	return identity && identity != PROCESS_JOINING && agent_may_call_system() &&
	       process.region->processes[identity_slot(identity)].pid != (uint32_t)getpid();
}

void traffic_closing(int fd)
{
	struct channel *channel = channel_at(fd);
	if (!channel || channel->kind == CHANNEL_UNKNOWN)
		return;
	bool is_in_use = channel->state != CHANNEL_IDLE && channel->state != CHANNEL_ANSWERED;
	if (is_in_use && is_borrowing_memory())
		return;
	if (is_in_use && thread_acquire()) {
		exchange_closing(channel);
		thread_release();
	}
	channel->kind = CHANNEL_UNKNOWN;
	channel->state = CHANNEL_IDLE;
}

void traffic_receiving(int fd)
{
	if (fd < 0 || thread.origin.fd != fd + 1 || !thread_acquire())
		return;
	struct channel *channel = serving_channel(&thread.origin);
	if (channel && (channel->state == CHANNEL_REPLIED || channel->kind == CHANNEL_DATAGRAM)) {
		exchange_turn_to(&(struct flow){ 0 });
	} else if (channel) { /* its end, should no reply be owed */
		flow_measure(WIRE_READING_NEXT);
		channel->ticks = flow_ticks(&channel->flow.request);
	}
	thread_release();
}

static void look_at_first_bytes(struct channel *channel, enum layer layer, struct message message)
{
	struct wire_flows *flows = &process.region->flows;
	if (!protocol_can_peek(message))
		return;
	if (layer == LAYER_SOCKET && protocol_is_tls(message)) {
		channel->is_encrypted = true;
		if (!agent.originals[WIRE_HOOK_SSL_read])
			wire_add(&flows->encrypted, 1);
	} else if (protocol_is_multiplexed(message)) {
		channel->kind = CHANNEL_IGNORED;
		wire_add(&flows->multiplexed, 1);
	}
	/* The first plain text is still to come. */
	channel->has_spoken = layer == LAYER_TLS || !channel->is_encrypted ||
	                      !agent.originals[WIRE_HOOK_SSL_read];
}

/* Without OpenSSL's plain text, an encrypted server's exchanges can be timed but not told apart. */
static inline bool is_followed(struct channel *channel, int fd, enum layer layer, struct peer peer,
                               struct message *message)
{
	if (UNLIKELY(channel->kind == CHANNEL_UNKNOWN))
		channel_identify(channel, fd, false, peer);
	if (UNLIKELY(!channel->has_spoken) && channel->kind > CHANNEL_IGNORED &&
	    !(channel->is_encrypted && layer == LAYER_SOCKET))
		look_at_first_bytes(channel, layer, *message);
	if (UNLIKELY(channel->is_encrypted) && layer == LAYER_SOCKET) {
		*message = (struct message){ 0 };
		return channel->has_spoken && channel->kind == CHANNEL_ACCEPTED &&
		       !agent.originals[WIRE_HOOK_SSL_read];
	}
	return channel->kind > CHANNEL_IGNORED;
}

void traffic_received(int fd, enum layer layer, struct message start, size_t size)
{
	struct channel *channel = acquire(fd);
	if (!channel)
		return;
	if (is_followed(channel, fd, layer, NO_PEER, &start)) {
		exchange_received(channel, fd, start);
		serving_count_bytes(fd, size);
	}
	thread_release();
}

/* What is sent outside any flow does not call for a look at a descriptor. */
static bool may_matter(const struct channel *channel)
{
	return channel->kind > CHANNEL_IGNORED ||
	       (channel->kind == CHANNEL_UNKNOWN && thread.origin.fd);
}

bool traffic_may_matter(int fd)
{
	const struct channel *channel = channel_at(fd);
	return channel && may_matter(channel);
}

bool traffic_sending(int fd, enum layer layer, struct peer peer, struct message message)
{
	struct channel *channel = acquire(fd);
	if (!channel)
		return false;
	bool matters = may_matter(channel) && is_followed(channel, fd, layer, peer, &message);
	if (matters)
		exchange_sending(channel, fd, peer, message);
	thread_release();
	return matters;
}

void traffic_sent(int fd, ssize_t result, size_t offered)
{
	struct channel *channel = acquire(fd);
	if (!channel)
		return;
	exchange_sent(channel, result < 0 ? 0 : result, offered);
	thread_release();
}

void traffic_sent_go_ahead(int fd)
{
	struct channel *channel = acquire(fd);
	if (!channel)
		return;
	if (channel->state == CHANNEL_REPLIED)
		channel->state = CHANNEL_SERVING;
	thread_release();
}

void traffic_waiting(enum wait wait)
{
	if (!thread.origin.fd || !thread_acquire())
		return;
	exchange_wait(wait);
	thread_release();
}
