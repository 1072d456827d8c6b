/* What the modules of `pythia serve` share. Its life, on the main thread:
 *
 *     server_open()     the data folder, the tokens and the store
 *     MODULE_start()    each adds routes, metrics, tasks and what to do at the stop
 *     server_listen()   tasks and handlers begin to run
 *     server_close()    server_wait() returns false; requests are finished; tasks are joined; the
 *                       stop hooks run, the last added first; the store is closed
 *
 * Functions that add something are for the second step. Any thread may call the others. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "server/metrics.h"
#include "server/routes.h"

enum server_role {
	ROLE_RECEIVER = 1 << 0,
	ROLE_WORKER = 1 << 1,
	ROLE_API = 1 << 2,
	ROLE_ALL = ROLE_RECEIVER | ROLE_WORKER | ROLE_API,
};

struct server_options {
	const char *version, *command; /* "serve", "run" or "attach" */
	const char *subject;           /* what a run is of; else NULL */
	const char *data_folder;
	const char *store_url; /* NULL for the embedded store */
	unsigned roles;        /* enum server_role */
	uint32_t share_index;  /* from 0: this worker's part of the trace ids */
	uint32_t share_count;
	int64_t window_ns;
	int64_t retention_ns;
	uint64_t retention_bytes;

	/* HOST:PORT, or NULL for none. */
	const char *api_address, *otlp_http_address, *otlp_grpc_address, *zipkin_address;
	const char *certificate_file, *key_file; /* for TLS: both or neither */
	bool is_tls_waived, is_loopback_only;
	const char *const *host_names; /* by which clients may call it, besides its addresses */
	size_t host_name_count;
};

struct server;
struct store;

/* The options' strings must outlive the server. */
int server_open(const struct server_options *options, struct server **out, struct error *err);
int server_listen(struct server *server, struct error *err);
void server_close(struct server *server); /* accepts NULL, and one that never listened */

/* Where it listens, and what to do next. */
void server_write_greeting(const struct server *server, bool shows_token, FILE *out);
void server_write_page_address(const struct server *server, bool shows_token, FILE *out);

const struct server_options *server_options(const struct server *server);
struct store *server_store(const struct server *server);
struct metrics *server_metrics(const struct server *server);
const struct routes *server_routes(const struct server *server); /* those on --listen */

/* On --listen. The table must outlive the server. */
void server_add_routes(struct server *server, const struct route *table, size_t count,
                       void *context);
/* run(context) gets a thread of its own, and must return soon after server_wait() says so. */
void server_add_task(struct server *server, void (*run)(void *context), void *context);
/* stop(context) is called when no handler or task runs any more, and the store is still open. */
void server_at_stop(struct server *server, void (*stop)(void *context), void *context);

/* Sleeps for `ns`, which may be 0. Returns false, and at once, if the server is stopping. */
bool server_wait(struct server *server, int64_t ns);
/* Adds what a reader of the report should know about intake, such as names beyond their cap. */
void server_get_warnings(struct server *server, struct warnings *warnings);
