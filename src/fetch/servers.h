/* The kinds of server. */
#pragma once

#include "fetch/remote.h"

struct server_kind {
	const char *probe_route;
	/* Whether the last reply, which is to that route, is one of this kind's. */
	bool (*recognizes)(struct remote *remote);
	/* Is called while that reply is still the last. */
	int (*fetch)(struct remote *remote, struct trace_set *set, struct error *err);
};

extern const struct server_kind pythia_server, jaeger_v3_server, jaeger_server, tempo_server;

/* If the last reply is a Pythia server's demand for a token, and one is at hand, later calls will
 * carry it. Returns whether that is so. */
bool pythia_server_offer_token(struct remote *remote);
