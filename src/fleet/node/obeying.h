/* Brings a live plane's points, exploration and queries into line with orders. */
#pragma once

#include "fleet/protocol/messages.h"
#include "node/live_plane.h"
#include "node/queries/live_queries.h"

/* One with the first three set is ready. */
struct obedience {
	struct live_plane *live;
	struct live_queries *queries; /* those of the plane's options */
	struct warnings *warnings;

	VEC(uint8_t) gates; /* per point, as last applied */
	struct map sought;  /* a set of the functions that were looked for by name */
	uint64_t last_caller, queries_hash;
};

void obeying_apply(struct obedience *obedience, const struct observation *observation,
                   const struct orders *orders);
/* For queries that the plane was opened with, and that the orders will name too. */
void obeying_note_installed(struct obedience *obedience);
void obedience_free(struct obedience *obedience);
