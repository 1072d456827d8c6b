/* Channels: what the agent knows of each descriptor. One is looked into when it is first used, so
 * it may be older than the agent. Threads that share a channel may tear its state, which holds no
 * pointer. */
#pragma once

#include <sys/socket.h>

#include "runtime/agent/flow.h"

#pragma GCC visibility push(hidden)

#define CHANNELS_MAX (1 << 20)

enum channel_kind {
	CHANNEL_UNKNOWN,
	CHANNEL_IGNORED,  /* a file, a device, or traffic that cannot be followed */
	CHANNEL_ACCEPTED, /* what comes in is a request */
	CHANNEL_DIALLED,  /* what comes in is an answer */
	CHANNEL_DATAGRAM,
	CHANNEL_PEER, /* a pipe or a socket pair: what comes in is a request if it has a letter */
};

enum channel_state {
	CHANNEL_IDLE,
	CHANNEL_SERVING,
	CHANNEL_REPLIED,
	CHANNEL_BOUND, /* a flow has connected it, and not yet sent */
	CHANNEL_CALLING,
	CHANNEL_ANSWERED,
};

/* The first cache line has all that a request needs if it is not recorded; see passing.h. */
struct channel {
	uint32_t epoch;
	uint8_t kind;  /* enum channel_kind */
	uint8_t state; /* enum channel_state */
	bool has_more_to_send : 1;
	bool has_failed : 1;
	bool has_spoken : 1; /* its first bytes have been looked at */
	bool is_encrypted : 1;
	bool is_key_shared : 1;   /* with other senders */
	bool is_overlapping : 1;  /* several flows await answers */
	bool was_crowded_out : 1; /* its thread left the request for another */
	bool is_remote : 1;       /* TCP, with another host */
	bool has_caller : 1;      /* whose agent will take baggage back */
	bool may_be_http : 1;     /* of its recorded request, whose reply then has a status */
	bool may_be_midway : 1;   /* it is older than the agent, and has had no request since */
	struct flow flow;
	uint16_t port;        /* its own if it serves, else its peer's */
	uint16_t awaited;     /* in a hunt: the point of the last call that its request made */
	uint32_t queued_ms;   /* likewise: how long its request lay unread */
	uint64_t timed_ticks; /* and when that was read, or else answered */

	uint64_t ticks;         /* of its latest reply, or of its thread's leaving */
	uint64_t key;           /* for letters; the same at both ends */
	uint64_t message;       /* the span of its call */
	uint64_t request_bytes; /* read so far, if the request is recorded */
	uint32_t serial;        /* of the process whose request it serves */
	uint16_t reader; /* the ring of the thread that read its request, if that is recorded */
	uint16_t callee; /* the point that names its calls, once there was one */
	uint64_t destination;         /* a wire_address(), if its peer is on this host */
	uint64_t occurrence, baggage; /* of its request: see luggage.h */
};

_Static_assert(offsetof(struct channel, ticks) == WIRE_CACHE_LINE &&
                       sizeof(struct channel) % WIRE_CACHE_LINE == 0,
               "a request that is not recorded touches one line of the table");

bool channels_prepare(void); /* forgets them all */

extern struct channel *channels;
extern uint32_t channels_epoch;

/* NULL if the descriptor is out of range. */
static inline struct channel *channel_at(int fd)
{
	if (UNLIKELY((unsigned)fd >= CHANNELS_MAX))
		return NULL;
	struct channel *channel = &channels[fd];
	if (UNLIKELY(channel->epoch != channels_epoch))
		*channel = (struct channel){ .epoch = channels_epoch };
	return channel;
}

/* Where a socket is being connected or sends to, if the program has just said so. */
struct peer {
	const struct sockaddr *address;
	socklen_t length;
};

#define NO_PEER ((struct peer){ 0 })

/* These make system calls, and keep errno. */
void channel_identify(struct channel *channel, int fd, bool was_accepted, struct peer peer);
/* Names the exchange that is starting on a remote channel, as its other end does too; or 0. */
uint64_t channel_exchange(const struct channel *channel, int fd);
/* Writes what to call its peer: "127.0.0.1:6379", "/run/db.sock", "pipe". */
void channel_name_peer(int fd, struct peer peer, char *out, size_t size);

#pragma GCC visibility pop
