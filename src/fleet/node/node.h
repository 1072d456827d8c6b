/* `pythia node`: traces the processes of one host as a server asks, and as far as the host allows.
 * The server can only name things. The node finds the processes and functions, and compiles the
 * queries, by itself. */
#pragma once

#include "node/native/options.h"

struct node_options {
	const char *server_url, *token;
	const char *ca_file;          /* may be NULL */
	glob_list allowed;            /* the only processes that it may enter, by name */
	glob_list attached;           /* those to enter without being asked */
	int64_t patience_ns;          /* for a server that stays away */
	struct native_options native; /* but for `spread_to` */
	bool (*should_stop)(void);
};

/* Returns once it should stop, or the server refuses it for good, with all code restored. */
int node_run(const struct node_options *options, struct error *err);
