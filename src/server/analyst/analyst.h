/* The server's continuous analysis. With the worker's role it gives every stored trace its request
 * row. With the API's role it diagnoses the moving window, and enforces retention. Each of the
 * three is a task of the server's, and the analyst is freed when that closes. */
#pragma once

#include "config/config.h"
#include "result/report.h"
#include "server/server.h"

struct analyst;

/* `config_path` may be NULL. Otherwise that file replaces the stored configuration. */
int analyst_start(struct server *server, const char *config_path, struct analyst **out,
                  struct error *err);

/* Called on the reporter's thread with each new report, before history and publication. It may add
 * findings, warnings and `instrumentation`, which the report then owns. */
typedef void analyst_amend(void *context, struct report *report);

void analyst_set_amend(struct analyst *analyst, analyst_amend *amend, void *context);
/* The same, but the store is not diagnosed: `author` gets an empty report, and fills it in. */
void analyst_set_author(struct analyst *analyst, analyst_amend *author, void *context);

/* Any thread may call the rest, which need the API's role. */

/* One version of the configuration. It never changes, and lives until it is released. */
struct held_config {
	struct config config;
	const char *text;
	uint64_t version; /* it differs whenever the text does */
};

const struct held_config *analyst_config_hold(struct analyst *analyst);
void analyst_config_release(const struct held_config *held);
/* Checks the YAML (-EINVAL), stores it, and puts it to use. */
int analyst_config_replace(struct analyst *analyst, struct slice text, struct error *err);

/* These append JSON. They wait a moment for the first report, and are false if there is none. */
bool analyst_copy_report(struct analyst *analyst, struct buffer *out);
bool analyst_copy_findings(struct analyst *analyst, struct buffer *out);
