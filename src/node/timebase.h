/* Turns the records' ticks into Unix time. One thread uses it at a time.
 *
 * The time is the wall clock at the start plus CLOCK_MONOTONIC since, so setting the clock bends no
 * span. The TSC drifts from that by some parts per million. The mapping is therefore a chain of
 * straight lines, each starting where the last one ends and aimed to cancel the error so far: it
 * never jumps or runs backwards, unless the machine was suspended. */
#pragma once

#include "base/clock.h"
#include "wire/clock.h"

struct clock_reading {
	uint64_t ticks;
	int64_t ns;
};

struct timebase {
	enum wire_clock clock;
	int64_t epoch_ns;              /* the Unix time at which CLOCK_MONOTONIC was zero */
	struct clock_reading measured; /* both clocks, when they were last compared */
	struct timebase_line {
		struct clock_reading start;
		double ns_per_tick;
	} line, former;
};

/* The TSC if the kernel itself keeps time by it, having checked that all processors agree. */
enum wire_clock timebase_best_clock(void);

void timebase_open(struct timebase *base, enum wire_clock clock); /* takes 2 ms */
void timebase_maintain(struct timebase *base);                    /* call often */

/* What those two do with their readings of the clocks. */
void timebase_start(struct timebase *base, struct clock_reading first, struct clock_reading second);
void timebase_steer(struct timebase *base, struct clock_reading now);

/* Between 0 and TIME_MAX_NS, whatever `ticks` is. */
int64_t timebase_ns(const struct timebase *base, uint64_t ticks);
int64_t timebase_now_ns(const struct timebase *base);
