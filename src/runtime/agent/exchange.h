/* Turns a thread's I/O into requests, calls and answers.
 *
 * "A thread keeps the flow of its last receive" fails on event loops. So a flow is bound to the
 * channels that it uses, I/O on a bound channel takes the thread to that flow, and waiting for
 * events takes it out. All of this needs the thread to be acquired. */
#pragma once

#include "runtime/agent/channel.h"
#include "runtime/agent/mail.h"

#pragma GCC visibility push(hidden)

/* Leaves the current flow, which ends if it has been answered. A zero flow is none. */
void exchange_turn_to(const struct flow *flow);

enum wait {
	WAIT_FOR_TIME,    /* on no descriptor */
	WAIT_FOR_ONE,     /* descriptor, most likely the flow's own */
	WAIT_FOR_SEVERAL, /* an event loop's, unless it is made from within a call of the flow */
	WAIT_FOR_EVENTS,
};

/* The thread need not be acquired. */
enum wait exchange_wait_of_epoll(int fd, int timeout_ms);
void exchange_wait(enum wait wait);

void exchange_connected(struct channel *channel);
void exchange_received(struct channel *channel, int fd, struct message message);
/* Before the bytes go, since their receiver may run first. */
void exchange_sending(struct channel *channel, int fd, struct peer peer, struct message message);
void exchange_sent(struct channel *channel, size_t sent, size_t offered);
void exchange_closing(struct channel *channel);

/* Ask this before looking at a message that has yet to be sent. */
static inline bool protocol_can_peek(struct message message)
{
	return agent_can_read(message.bytes, message.length < PROTOCOL_PEEK_BYTES
	                                             ? message.length
	                                             : PROTOCOL_PEEK_BYTES);
}

#pragma GCC visibility pop
