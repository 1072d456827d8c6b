/* The serving side of a socket: a request's start, its replies and its end. */
#pragma once

#include "node/outside/requests/turns.h"

void serving_receiving(struct moment now, int fd); /* it may block */
void serving_received(struct moment now, const struct tap_traffic *traffic);
/* Returns whether it is a reply. */
bool serving_sending(struct moment now, const struct tap_traffic *traffic);
void serving_sent(struct moment now, int64_t result);
void serving_closing(struct moment now, const struct tap_socket *socket);
