/* The server's clock, as NTP would find it: of the last calls, the one with the shortest round trip
 * bounds it best, to half of that. A zeroed one is ready. */
#pragma once

#include "fleet/protocol/messages.h"

#define CLOCK_SAMPLES 64

struct server_clock {
	struct clock_sample {
		int64_t monotonic_to_server_ns, round_trip_ns;
	} samples[CLOCK_SAMPLES];
	size_t count; /* so far */
};

/* The two times are CLOCK_MONOTONIC's, around the call. */
void server_clock_note(struct server_clock *clock, int64_t sent_ns, const struct orders *answer,
                       int64_t back_ns);
void server_clock_describe(const struct server_clock *clock, struct node_call *call);
