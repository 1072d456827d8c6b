/* The calls that are made for one URL, and the traces that they have brought. */
#pragma once

#include "base/map.h"
#include "client/client.h"
#include "client/url.h"
#include "fetch/fetch.h"
#include "formats/json/parser.h"

struct remote {
	const struct fetch_options *options;
	const struct read_options *reading;
	struct warnings *warnings;
	const char *name; /* for messages */
	const char *base; /* what the server's routes are appended to */
	size_t max_traces;

	struct client *client;
	VEC(const char *) headers;
	struct buffer url; /* of the next call */
	struct client_reply reply;
	struct json_parser *parser;

	VEC(struct span_batch) batches;
	struct map traces;      /* from an id to a place in `starts_ns` */
	VEC(int64_t) starts_ns; /* each trace's latest */
	struct arena arena;
};

void remote_init(struct remote *remote, const char *url, const struct fetch_options *options,
                 const struct read_options *reading, struct warnings *warnings);
void remote_free(struct remote *remote);

/* Begins the next call's URL. */
void remote_route(struct remote *remote, const char *route);
void remote_add_number(struct remote *remote, const char *name, int64_t number);
/* Gets the URL, again if the server is busy. Any status is a success. */
int remote_try(struct remote *remote, struct error *err);
/* Returns 0 if the last status was 200; otherwise says what the server said. */
int remote_check_status(const struct remote *remote, struct error *err);
int remote_get(struct remote *remote, struct error *err); /* both of those */
/* The last reply, until the next call; null if it is not JSON. */
struct json remote_json(struct remote *remote);

/* Reads the last reply's spans into `page`, and counts its traces. */
int remote_read_page(struct remote *remote, struct trace_set *page, size_t *trace_count,
                     struct error *err);
/* Keeps those of the page's traces that no earlier one had. */
void remote_keep_page(struct remote *remote, struct trace_set *page);
int remote_keep_reply(struct remote *remote, struct error *err); /* both of those */
/* When the last of the `count` newest traces began its last span. There must be so many. */
int64_t remote_start_of_newest(const struct remote *remote, size_t count);
/* Hands over what was kept, except for traces that have no span from `since_ns` on. */
void remote_deliver(struct remote *remote, int64_t since_ns, struct trace_set *set);
