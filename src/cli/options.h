/* What the command line says. It borrows the arguments. */
#pragma once

#include <sys/types.h>

#include "control/loop.h"
#include "formats/write.h"
#include "report/query_render.h"
#include "server/server.h"
#include "trace/selection.h"

typedef VEC(const char *) string_list;

struct options {
	const char *command;
	char *const *program; /* to start: the rest of the arguments, ending with NULL */
	VEC(pid_t) pids;
	string_list inputs;
	bool help, version;

	struct selector selector;
	string_list columns;
	const char *start_event, *end_event, *log_pattern;
	bool no_skew_correction;
	string_list headers;
	const char *ca_file;
	size_t max_traces; /* 0 unless given */

	const char *output, *html;
	bool json, fail_on_finding, ui;
	const char *config;
	bool no_values;
	string_list redacted;

	const struct strategy *strategy;
	struct budget budget;
	int64_t duration_ns;    /* 0 for no limit */
	int64_t slower_than_ns; /* 0 for no hunt */
	glob_list probes, probed_bodies, requests, spread_to;
	bool no_inject;
	const char *save;
	string_list queries;
	bool dry_run;
	const char *audit_log;

	const char *before; /* the first of two inputs, once `compare` has taken it off the list */
	const char *by;
	int64_t at_ns;          /* 0 unless given */
	struct condition split; /* its key is NULL unless given */
	bool auto_split;
	string_list cluster_on;
	const char *min_change;

	string_list what_ifs;

	const struct query_text *query; /* once `query` has taken it off the inputs */
	enum row_format row_format;
	bool has_row_format, explain;

	struct server_options server; /* zeroed where not given */
	string_list host_names;
	struct {
		const char *server_url, *token_file;
		glob_list allowed, attached;
		int64_t patience_ns; /* 0 unless given */
	} node;

	string_list good;
	const char *trace;
	const struct trace_writer *writer;
};

static inline bool options_are_live(const struct options *options)
{
	return options->program || options->pids.count;
}

struct command;

/* `arguments` follow the command's name and end with NULL. An error means wrong usage. The options
 * must be freed either way. */
int options_parse(struct options *options, const struct command *command, char *const *arguments,
                  struct error *err);
void options_free(struct options *options);
