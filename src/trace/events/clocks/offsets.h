/* From the lags between clocks to a correction for each.
 *
 * No message arrives before it is sent: each route bounds the difference of two offsets, and chains
 * of routes bound the rest. Clocks are fixed one by one, the most narrowly bounded first, in the
 * middle of their bounds, as for a round trip. If no message goes back in time, none is touched. */
#pragma once

#include "trace/events/clocks/lags.h"

struct correction {
	double shift_ns; /* to be added, in the middle of the log */
	double rate;     /* and this much more for each nanosecond after that */
	double error_ns;
	uint32_t reference; /* the clock that it was brought onto, perhaps itself */
	size_t message_count;
};

struct skew_verdict {
	bool is_skewed;
	double earliness_ns; /* by how much messages came before they were sent, as logged */
};

/* Fills in a correction for each clock. */
struct skew_verdict offsets_solve(const route_list *routes, size_t clock_count,
                                  struct correction *out);
