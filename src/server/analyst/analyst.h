/* The server's continuous analysis: a worker that gives every stored trace its request row, a
 * reporter that diagnoses the moving window, and the timer of retention. Each has a thread of its
 * own. Between start and stop, any thread may call the other functions. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "config/config.h"
#include "result/report.h"

struct store;

/* Called on the reporter's thread with each new report, before history and publication. It may add
 * findings, warnings and `instrumentation`, which the report then owns. */
typedef void analyst_amend(void *context, struct report *report);

/* A zero stands for the default. */
struct analyst_options {
	struct store *store; /* borrowed; it must outlive the analyst */
	bool is_worker, is_reporter;
	uint32_t share, share_count; /* of the trace ids, for the worker; `share` counts from 0 */
	int64_t window_ns;
	int64_t max_age_ns; /* retention, which the reporter's process enforces */
	uint64_t max_bytes;
	const char *config_path; /* replaces the stored configuration; may be NULL */

	analyst_amend *amend; /* may be NULL */
	void *amend_context;
};

struct analyst;

int analyst_start(const struct analyst_options *options, struct analyst **out, struct error *err);
void analyst_stop(struct analyst *analyst); /* and frees it; accepts NULL */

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

/* Appends its lines of /metrics, in Prometheus's text format. */
void analyst_write_metrics(struct analyst *analyst, struct buffer *out);
