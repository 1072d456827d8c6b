/* A thread's side of a hunt for rare stalls: see wire/pulse.h. Without a hunt, a thread has no
 * pulse, and these cost it a test. Signal handlers may call, and errno is kept. */
#pragma once

#include "runtime/thread.h"

#pragma GCC visibility push(hidden)

static inline struct wire_hunt *hunt_orders(void)
{
	return &process.region->hunt;
}

/* NULL without a hunt. In a forked child, the pointer is still the parent's. */
static inline struct wire_pulse *pulse_own(void)
{
	return thread.pulse && LIKELY(thread.identity == wire_load(process.identity)) ? thread.pulse
	                                                                              : NULL;
}

/* The same, but it takes a ring if need be. The thread is acquired. */
static inline struct wire_pulse *pulse_take(void)
{
	struct wire_pulse *pulse = pulse_own();
	if (pulse || LIKELY(!hunt_orders()->threshold_ticks) ||
	    (thread.identity && thread.identity == wire_load(process.identity)))
		return pulse;
	thread_restock();
	return pulse_own();
}

void pulse_wake(struct wire_pulse *pulse); /* a turn begins, unless one lasts */
void pulse_rest(struct wire_pulse *pulse); /* it ends */

/* A request begins, while the thread is still in what came before. Returns the time. */
uint64_t pulse_take_up(struct wire_pulse *pulse);

static inline void pulse_name_request(struct wire_pulse *pulse, uint16_t type)
{
	pulse->lead_up[pulse->request_count++ % WIRE_LEAD_UP] =
		pulse->stint_ticks << WIRE_LEAD_UP_TYPE_BITS | type;
}

enum stint_end {
	STINT_LEFT,     /* for something else */
	STINT_ANSWERED, /* by a reply to the thread's request, which it was thus in */
};

__attribute__((cold)) void pulse_end_stint(struct wire_pulse *pulse, enum stint_end end);

static inline void pulse_pass(enum stint_end end)
{
	struct wire_pulse *pulse = pulse_own();
	if (pulse && UNLIKELY(hunt_orders()->is_alert))
		pulse_end_stint(pulse, end);
}

/* Adds who tells it. */
__attribute__((cold)) void pulse_tell(const struct wire_pulse *pulse, struct wire_lapse *lapse);

#pragma GCC visibility pop
