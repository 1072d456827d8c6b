/* What one kind of message seems to take from one clock to another: its true lag, plus the offset
 * between the two. */
#pragma once

#include "trace/events/clocks/messages.h"

struct lag {
	double time_ns; /* when it was sent, from the middle of the log */
	double lag_ns;
};

struct route {
	uint32_t from, to; /* clocks */
	double jitter_ns;
	bool is_certain;
	VEC(struct lag) lags;
};

typedef VEC(struct route) route_list;

/* The most trustworthy come first. */
void routes_gather(const struct timetable *table, const message_list *messages, route_list *out);
void routes_free(route_list *routes);

/* By how much the lag grows with each nanosecond; 0 unless that is plain. */
double route_drift(const struct route *route);
/* The least lag, with outliers ignored, once the clocks' rates have been corrected by so much. */
double route_floor_ns(const struct route *route, double from_rate, double to_rate);
