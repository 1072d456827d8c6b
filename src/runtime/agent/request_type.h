/* Gives the names that traffic brings their points in the skeleton. There are only so many: the
 * rest share one. Any thread may call. */
#pragma once

#include "runtime/agent/agent.h"
#include "wire/protocol.h"

#pragma GCC visibility push(hidden)

size_t request_type_make_public(char name[static PROTOCOL_TYPE_MAX], size_t length, uint16_t port);

/* All that may be known of a message's type. Returns its length, which is 0 if it does not tell. */
static inline size_t request_type_read(struct message message, uint16_t port,
                                       char name[static PROTOCOL_TYPE_MAX])
{
	size_t length = message.length ? protocol_type(message, name) : 0;
	return UNLIKELY(wire_load(&process.region->flows.hides_request_text)) && length
	               ? request_type_make_public(name, length, port)
	               : length;
}

/* The node may sample the requests of a type, through its point's gate. */
uint16_t request_type_point(const char *name, size_t length);
bool request_type_is_known(const char *name, size_t length);
uint16_t request_callee_point(const char *name);
void request_types_forget(void);

#pragma GCC visibility pop
