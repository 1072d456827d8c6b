/* Corrects the clocks of an event log, from the log alone.
 *
 * Nothing marks a message, so messages.h finds them by their timing. Each must arrive after it was
 * sent, which bounds the offset between two clocks (lags.h); offsets.h chooses within the bounds.
 * A machine that is seen too seldom for that is placed anew in each request (visitors.h). */
#pragma once

#include "trace/events/sample.h"

/* Once estimated, any number of threads may use it. It borrows the log. */
struct clocks;

struct clock_tally {
	uint64_t shifted_segments;
	int64_t largest_shift_ns;
	uint64_t unplaced_visits; /* of machines without an offset, to a request */
};

/* It leaves the sample corrected. */
struct clocks *clocks_estimate(const struct event_log *log, struct log_sample *sample);
void clocks_free(struct clocks *clocks); /* accepts NULL */

void clocks_correct(const struct clocks *clocks, struct request_rows *request,
                    struct clock_tally *tally);
void clock_tally_add(struct clock_tally *sum, const struct clock_tally *tally);

/* Says what was done, and returns how far apart two clocks may still be. */
int64_t clocks_report(const struct clocks *clocks, const struct clock_tally *tally,
                      struct skew *skew, struct warnings *warnings);
