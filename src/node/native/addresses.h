/* Where a process can be reached, as /proc tells it. */
#pragma once

#include <sys/types.h>

#include "wire/flows.h"

/* Marks the ports that are listened on in its network, so that agents can tell which of their older
 * connections were accepted. */
void addresses_note_listeners(pid_t pid, struct wire_flows *flows);

/* Whether a traced request has sent to one of its sockets or pipes. Ports count only within one
 * network. */
bool addresses_is_destination(pid_t pid, bool in_same_network, const struct wire_flows *flows);

/* Whether it has a socket that is listened on, or a bound one for datagrams. */
bool addresses_has_listener(pid_t pid);
bool addresses_has_port(pid_t pid, uint16_t port); /* of TCP, that it listens on */
