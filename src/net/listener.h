/* Listeners give each connection a thread, and bring its requests to a service. */
#pragma once

#include "net/http.h"
#include "net/tls.h"
#include "net/traffic.h"

#define LISTENER_STACK_BYTES ((size_t)2 << 20)

/* Its functions run on many threads at once. */
struct http_service {
	/* Sees the request before its body. Returns how large that may be, or 0 if it has refused.
	 */
	size_t (*screen)(void *context, struct http_request *request,
	                 struct http_response *response);
	void (*handle)(void *context, struct http_request *request, struct http_response *response);
	/* Words a refusal that the listener has decided on. */
	void (*refuse)(void *context, const struct http_request *request,
	               struct http_response *response, enum http_status status, const char *why);
	void *context;
};

/* All that it points to must outlive the listener. */
struct listener_setup {
	int fd;                              /* a listening socket, which stays the caller's */
	const struct tls_identity *identity; /* NULL for no TLS */
	struct traffic *traffic;
	struct http_service service;
};

struct listener_kind {
	int (*start)(const struct listener_setup *setup, void **out, struct error *err);
	/* Waits for its connections to end, so call traffic_drain() first. */
	void (*stop)(void *listener);
};

extern const struct listener_kind http_listener;
/* Unary calls. The request's body is the message. So is the response's, if its status is 200; any
 * other becomes gRPC's nearest, and the body is then its text. */
extern const struct listener_kind grpc_listener;
