/* What the engineer asks of native tracing. It borrows all that it points to. */
#pragma once

#include <sys/types.h>

#include "config/config.h"

struct hunter;
struct live_queries;

struct traced_process {
	pid_t pid;
	const struct symbol *service;
};

typedef VEC(struct traced_process) traced_list;

struct native_options {
	const char *library;         /* libpythia's path; NULL to steer the SDK alone */
	const struct config *config; /* its pins and its queues */
	glob_list requests;          /* functions whose calls are the requests */
	glob_list probed_bodies;     /* functions whose call sites stay on */
	glob_list spread_to;         /* processes that may be entered along a connection */
	bool is_in_fleet;      /* not even a descendant is entered unless `spread_to` names it */
	double requests_per_s; /* that may be recorded; the rest are sampled out */
	bool has_budget;       /* else no probe is too hot */
	const struct live_queries *queries; /* may be NULL */
	struct hunter *hunter;              /* to feed; NULL without --slower-than */
	bool is_only_queried;               /* no request is recorded, and no thread is sampled */
};
