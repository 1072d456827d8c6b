/* Which sites take longer per call. A site's calls count on whichever branch they ran: when one
 * branch turns slow, all its sites come onto the critical path, and the healthy ones are told by
 * taking no longer than they did. */
#pragma once

#include "analysis/compare/slowdown.h"

struct site_change {
	visit_list visits;
	double share;                 /* of the time on all critical paths, and of its variance */
	double service_p[SIDE_COUNT]; /* see services.h */
	struct slowdown slowdowns[SIDE_COUNT];
};

/* One for each of the table's sites. */
struct site_change *site_changes_find(const struct study *study);
void site_changes_free(const struct study *study, struct site_change *changes);
