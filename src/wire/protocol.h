/* What the first bytes of a message say. Nothing here keeps them. The node has these rules
 * too, for messages that it sees from the kernel. */
#pragma once

#include <stddef.h>

#include "wire/traceparent.h"

#pragma GCC visibility push(hidden)

#define PROTOCOL_TYPE_MAX 96
#define PROTOCOL_PEEK_BYTES 16
#define PROTOCOL_GO_AHEAD_BYTES (sizeof("HTTP/1.1 100 Continue\r\n\r\n") - 1)

/* The first bytes of a message. */
struct message {
	const char *bytes;
	size_t length;
};

enum protocol {
	PROTOCOL_OTHER,
	PROTOCOL_HTTP,
	PROTOCOL_REDIS,
	PROTOCOL_POSTGRES,
};

/* What a request looks like; it may still have no type. */
enum protocol protocol_of(struct message request);
/* With any method, and however little of it has been read. */
bool protocol_may_be_http(struct message request);

/* Whether what was first read from a connection that was already in use may be the middle of an
 * upload. Its first word would then be somebody's data, and no type. */
bool protocol_may_be_midway(struct message message);

/* A request's type: "GET /users/{id}" for HTTP/1, a Redis command, the verb of a PostgreSQL
 * statement, or else its first word. Returns its length, which is 0 if there is none. */
size_t protocol_type(struct message request, char out[static PROTOCOL_TYPE_MAX]);

bool protocol_traceparent(struct message request, struct traceparent *out);

/* The rest look at the first PROTOCOL_PEEK_BYTES. */
bool protocol_is_failure(struct message reply);  /* HTTP's 5xx */
bool protocol_is_go_ahead(struct message reply); /* for the body of an HTTP request */
bool protocol_is_tls(struct message message);
bool protocol_is_multiplexed(struct message first); /* HTTP/2 */

#pragma GCC visibility pop
