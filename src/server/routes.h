/* The table of what the server answers. Modules add to it before the server listens; after that it
 * is only read. */
#pragma once

#include "net/http.h"

/* What a token allows. */
enum right {
	RIGHT_NONE = 0,         /* no token is needed, as for the files of a web page */
	RIGHT_SEND = 1 << 0,    /* to send spans; needs no token on loopback */
	RIGHT_MONITOR = 1 << 1, /* /healthz and /metrics; needs no token on loopback */
	RIGHT_READ = 1 << 2,
	RIGHT_CONTROL = 1 << 3,
	RIGHT_NODE = 1 << 4,
};

#define ROUTE_DEFAULT_BODY_BYTES ((size_t)1024 * 1024)

struct route {
	const char *method; /* GET answers HEAD too */
	/* "/api/v1/traces/{id}": a name in braces stands for one segment of the path. */
	const char *pattern;
	enum right right;
	/* Runs on its connection's own thread, beside other handlers, and may block. */
	void (*handle)(void *context, struct http_request *request, struct http_response *response);
	size_t max_body_bytes; /* before and after decompression; 0 for the default */
};

struct bound_route {
	const struct route *route;
	void *context;
};

/* A zeroed table is empty and ready. */
struct routes {
	VEC(struct bound_route) list;
};

void routes_add(struct routes *routes, const struct route *table, size_t count, void *context);
/* Returns the first route for the request, whose parameters it sets. If there is none: NULL, and
 * `allowed` lists the methods that the path does take. */
const struct bound_route *routes_find(const struct routes *routes, struct http_request *request,
                                      struct buffer *allowed);
void routes_release(struct routes *routes);
