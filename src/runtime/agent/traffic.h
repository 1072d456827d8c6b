/* The way in for the hooks on I/O: it guards the thread, finds the channel, and keeps ciphertext
 * and multiplexed streams from being taken for requests. Signal handlers may call, and errno is
 * kept. */
#pragma once

#include <sys/types.h>

#include "runtime/agent/exchange.h"

#pragma GCC visibility push(hidden)

enum layer {
	LAYER_SOCKET,
	LAYER_TLS, /* the plain text, above OpenSSL */
};

void traffic_opened(int fd, bool was_accepted, struct peer peer);
void traffic_encrypted(int fd);
void traffic_closing(int fd);
void traffic_receiving(int fd); /* it may block */
void traffic_received(int fd, enum layer layer, struct message start, size_t size);
bool traffic_may_matter(int fd); /* what is about to be sent on it */
/* Returns whether the outcome matters. */
bool traffic_sending(int fd, enum layer layer, struct peer peer, struct message message);
void traffic_sent(int fd, ssize_t result, size_t offered);
void traffic_sent_go_ahead(int fd); /* and no reply, as it may have seemed */
void traffic_waiting(enum wait wait);

#pragma GCC visibility pop
