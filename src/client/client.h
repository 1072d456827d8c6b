/* Calls HTTP and HTTPS servers, and keeps its connections for the next call. One thread uses a
 * client at a time. Proxies are taken from the environment, but never for loopback. Messages show
 * no header, and neither the credentials nor the query of a URL. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/error.h"

#define CLIENT_DEFAULT_TIMEOUT_S 30
#define CLIENT_DEFAULT_MAX_BYTES ((size_t)64 << 20)

struct client;

struct client_request {
	const char *method; /* NULL for GET */
	const char *url;
	const char *const *headers; /* each as "Name: value" */
	size_t header_count;
	struct slice body;
	int64_t timeout_ns;     /* for the whole call; 0 for the default */
	size_t max_reply_bytes; /* once decompressed; 0 for the default */
	/* For GET. The headers and credentials go only to the scheme, host and port of `url`. */
	bool follows_redirects;
	bool accepts_compression;
	const atomic_bool *cancelled; /* may be NULL; is looked at once a second or more */
};

/* A zeroed reply is ready. It can be used again, and the caller frees `body`. */
struct client_reply {
	int status;
	int64_t retry_after_ns; /* 0 unless the server says */
	struct buffer body;
};

/* `ca_file` is copied. If it is NULL, the system's certificates are trusted. */
struct client *client_new(const char *ca_file);
void client_free(struct client *client); /* accepts NULL */

/* Returns 0 if a whole reply came, whatever its status. Otherwise -ETIMEDOUT, -ECANCELED, -EFBIG
 * for a reply over the cap, -EINVAL for a malformed request, -EPROTO if TLS could not be set up,
 * -ECONNREFUSED if no connection was made, or -EIO. */
int client_call(struct client *client, const struct client_request *request,
                struct client_reply *reply, struct error *err);

/* A header of the last reply, or NULL. It lives until the client is next used. */
const char *client_reply_header(struct client *client, const char *name);

/* Whether this is "Name: value" on one line. */
bool client_header_is_valid(const char *header);
