/* A live plane in this process, steered through a board: the loop's switches and the engineer's
 * choices meet there, as they do for a fleet. The plane's own thread uses it. */
#pragma once

#include "fleet/board/state.h"
#include "fleet/node/obeying.h"

/* It must stay in place. */
struct local_plane {
	struct plane plane; /* first, so that the two pointers convert */
	struct board board;
	struct obedience obedience;
	struct warnings warnings;

	struct observation observation; /* the latest, as the live plane gave it */
	point_list points;              /* as the loop sees them */
	uint64_t missed_advice;
	VEC(uint32_t) first_queries;
};

/* Before the live plane is opened with these queries, whose rows then add up on the board. */
void local_plane_init(struct local_plane *local, struct live_queries *queries);
struct plane *local_plane_connect(struct local_plane *local, struct live_plane *live);
/* Adds its warnings, and the rows of the queries that it began with. */
void local_plane_report(struct local_plane *local, struct report *report);
void local_plane_free(struct local_plane *local); /* after the live plane is closed */
