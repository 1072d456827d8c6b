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

/* Fills in a correction for each clock. Returns whether the clocks disagree. */
bool offsets_solve(const route_list *routes, size_t clock_count, struct correction *out);
