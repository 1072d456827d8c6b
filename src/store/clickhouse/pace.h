/* Holds something to an average rate, and allows bursts. Set the first two members. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"

struct pace {
	int64_t interval_ns, burst;
	int64_t paid_until_ns;
};

/* How long it is until the next turn. */
static inline int64_t pace_wait_ns(const struct pace *pace)
{
	int64_t now_ns = monotonic_ns();
	return MAX(0, pace->paid_until_ns - (pace->burst - 1) * pace->interval_ns - now_ns);
}

static inline void pace_take_turn(struct pace *pace)
{
	int64_t now_ns = monotonic_ns();
	pace->paid_until_ns = MAX(pace->paid_until_ns, now_ns) + pace->interval_ns;
}
