/* The serving side of an exchange: a request's start, its replies and its end. */
#pragma once

#include "runtime/agent/exchange.h"

#pragma GCC visibility push(hidden)

static inline bool channel_is_serving(const struct channel *channel)
{
	return channel->state == CHANNEL_SERVING || channel->state == CHANNEL_REPLIED;
}

/* The channel whose open request this flow is; or NULL. */
struct channel *serving_channel(const struct wire_origin *origin);

/* Starts a request on the channel, and turns to it. `letter` is NULL if none came with it. */
void serving_start(struct channel *channel, int fd, struct message message,
                   const struct wire_letter *letter);
/* After a receive, which counts if it has brought the current request or more of it. */
void serving_count_bytes(int fd, size_t size);
/* Ends a request that has had no reply, if the message is the start of another. */
bool serving_yield_to(struct channel *channel, struct message message);
void serving_reply(struct channel *channel, struct message message);
void serving_finish(struct channel *channel);

#pragma GCC visibility pop
