/* The messages that a request sends to other servers, and their answers. */
#pragma once

#include "node/outside/requests/turns.h"

void calls_connected(struct moment now, const struct tap_socket *socket);
void calls_sending(struct moment now, const struct tap_socket *socket);
/* Returns whether a request was waiting for it. */
bool calls_received(struct moment now, const struct tap_socket *socket);
/* Makes a new request part of the one that sent it, if that is known. */
bool calls_find_caller(struct flows *flows, const struct tap_socket *socket,
                       struct served *request);
