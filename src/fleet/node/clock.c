#include "fleet/node/clock.h"

#include "base/clock.h"

void server_clock_note(struct server_clock *clock, int64_t sent_ns, const struct orders *answer,
                       int64_t back_ns)
{
	if (answer->received_ns < 0 || answer->answered_ns < answer->received_ns ||
	    answer->answered_ns > TIME_MAX_NS)
		return;
	int64_t round_trip_ns =
		MAX(back_ns - sent_ns - (answer->answered_ns - answer->received_ns), 0);
	clock->samples[clock->count++ % CLOCK_SAMPLES] =
		(struct clock_sample){ answer->received_ns - sent_ns - round_trip_ns / 2,
		                       round_trip_ns };
}

void server_clock_describe(const struct server_clock *clock, struct node_call *call)
{
	if (!clock->count)
		return;
	struct clock_sample best = clock->samples[0];
	for (size_t i = 1; i < MIN(clock->count, CLOCK_SAMPLES); i++)
		best = clock->samples[i].round_trip_ns < best.round_trip_ns ? clock->samples[i]
		                                                            : best;
	call->monotonic_to_server_ns = best.monotonic_to_server_ns;
	call->round_trip_ns = best.round_trip_ns;
	call->clock_offset_ns = unix_ns() - (monotonic_ns() + best.monotonic_to_server_ns);
}
