/* A request and its answer, the same for HTTP/1.1 and for gRPC. Both belong to the thread that
 * handles the request, and all that a request points to dies with it. */
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_ACCEPTED = 202,
	HTTP_NO_CONTENT = 204,
	HTTP_BAD_REQUEST = 400,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_METHOD_NOT_ALLOWED = 405,
	HTTP_CONFLICT = 409,
	HTTP_TOO_LARGE = 413,
	HTTP_UNSUPPORTED_TYPE = 415,
	HTTP_INTERNAL_ERROR = 500,
	HTTP_UNAVAILABLE = 503, /* always sent with Retry-After */
};

#define HTTP_BODY_PADDING 64 /* zero bytes, for parsers that read ahead */

#define MEDIA_HTML "text/html; charset=utf-8"
#define MEDIA_JSON "application/json"
#define MEDIA_PROTOBUF "application/x-protobuf"

struct http_field {
	const char *name, *value;
};

struct http_fields {
	VEC(struct http_field) list;
};

struct http_request {
	const char *method;
	const char *path; /* percent-decoded, without the query */
	struct http_fields headers;
	struct http_fields query;      /* percent-decoded, in order; a bare name has the value "" */
	struct http_fields parameters; /* what the {names} in the route's pattern stood for */
	struct slice body;             /* decompressed, and followed by HTTP_BODY_PADDING */
	const char *peer;              /* the client's address, without the port */
	const void *target;            /* what the service has found for it, before the body came */
	struct arena arena;            /* for the handler too */
};

/* A zeroed response is an empty 200. */
struct http_response {
	enum http_status status;
	const char *content_type; /* these strings must be static or in the request's arena */
	struct http_fields headers;
	struct buffer body;
};

/* Each returns the first of that name, or NULL. The names of headers are in lower case. */
const char *http_header(const struct http_request *request, const char *name);
const char *http_query(const struct http_request *request, const char *name);
const char *http_parameter(const struct http_request *request, const char *name);
/* Content-Type without its parameters; empty if there is none. */
struct slice http_media_type(const struct http_request *request);

/* Copies both texts into the request's arena, and returns the copy of the name. */
char *http_request_add(struct http_request *request, struct http_fields *fields, struct slice name,
                       struct slice value);
void http_request_free(struct http_request *request);

/* Starts the answer anew. What is written to the stream is its body, once it is fclose()d. */
FILE *http_respond(struct http_response *response, enum http_status status,
                   const char *content_type);
/* Makes the answer {"error": "..."}. */
__attribute__((format(printf, 3, 4))) void
http_fail(struct http_response *response, enum http_status status, const char *format, ...);
void http_response_add_header(struct http_response *response, const char *name, const char *value);
void http_response_free(struct http_response *response);
