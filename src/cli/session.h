/* What all live commands share: a program that is started or attached to, its queries, and the end
 * of the run. */
#pragma once

#include "cli/options.h"
#include "node/hunt/hunter.h"
#include "node/live_plane.h"
#include "node/queries/live_queries.h"

struct session {
	const struct options *options;
	struct live_plane_options plane;
	char library[PATH_MAX];
	struct config config;
	struct buffer config_text;
	struct live_queries queries;
	struct hunter *hunter; /* NULL without --slower-than */
	struct live_plane *live;
	int64_t start_ns, elapsed_ns; /* up to the last observation */
};

/* Does all that can be refused before a program is touched. It must be closed either way, and stay
 * in place. The processes are those of the options; with none, it is to start their program.
 * Returns as session_add_query() does, which it calls for each --query. */
int session_prepare(struct session *session, const struct options *options, struct error *err);
/* Replaces the configuration in place by this valid one, but for its queues. */
void session_reconfigure(struct session *session, struct slice text);
/* Takes its text, or @FILE. Returns as query_text_load() does. */
int session_add_query(struct session *session, const char *argument, struct error *err);
/* `result` says what Ctrl-C will show: "the report". */
int session_start(struct session *session, const char *result, struct error *err);
/* For each observation. It stops the program when its time is up, or at Ctrl-C. */
void session_advance(struct session *session, const struct observation *observation);

/* Of the points and fields that the queries name, and that no process has shown so far. */
void session_warn_of_names(struct session *session, const struct observation *observation,
                           struct warnings *warnings);
/* Adds the warnings of the whole run. Returns the status of a program that failed by itself. */
int session_conclude(struct session *session, struct warnings *warnings);
/* Lets go of the processes, and of all that watches them. */
void session_close_plane(struct session *session);
void session_close(struct session *session);
