/* Places the clock of a machine that is seen in too few requests to have an offset: a browser, a
 * phone, a worker that lives for one call.
 *
 * Visitors that log the same events play one role. For each role the sample shows a round trip: two
 * events on one side that enclose two on the other, with the least varying time to spare. Each
 * visit is then centred in its own round trip, unless it fits already. */
#pragma once

#include "trace/events/sample.h"

/* One machine's part in a request whose other clocks, where `is_known`, have been corrected. */
struct visit {
	const struct request_rows *request;
	const bool *is_known; /* for each machine */
	uint32_t machine;
};

struct round_trip {
	uint32_t role;
	bool is_caller;  /* the visitor encloses the others */
	uint32_t own[2]; /* points; POINT_NONE stands for the earliest, or the latest */
	uint32_t others[2];
	double spare_ns, spread_ns;
};

typedef VEC(struct round_trip) round_trip_list;
typedef VEC(struct visit) visit_list;

void round_trips_learn(const visit_list *visits, round_trip_list *out);
/* Returns false if nothing shows where the visit belongs. */
bool visit_place(const struct visit *visit, const round_trip_list *trips, double *shift_ns);
