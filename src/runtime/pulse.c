#include "runtime/pulse.h"

void pulse_tell(const struct wire_pulse *pulse, struct wire_lapse *lapse)
{
	if (!lease_holds(lapse->end_ticks))
		return;
	lapse->tid = thread.writer.ring->tid;
	lapse->process = identity_slot(thread.identity);
	lapse->ring = thread.ring_index;
	lapse->pulse = *pulse;

	uint64_t number = wire_add(&hunt_orders()->lapse_count, 1);
	struct wire_lapse *entry = &hunt_orders()->lapses[number % WIRE_LAPSES];
	wire_store(&entry->serial, 0);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*entry = *lapse;
	wire_store(&entry->serial, number + 1);
}

/* Processors' clocks may differ by a little. */
static bool is_notable(uint64_t start_ticks, uint64_t end_ticks)
{
	return (int64_t)(end_ticks - start_ticks) >= (int64_t)hunt_orders()->notable_ticks;
}

/* Whatever kept the thread from its sockets, even a wait, may have let requests queue. */
__attribute__((cold, noinline)) static void note_gap(struct wire_pulse *pulse, uint64_t now_ticks,
                                                     enum stint_end end)
{
	pulse->backlog_ticks = now_ticks + hunt_orders()->notable_ticks;
	if (!pulse->turn_ticks)
		return;
	struct wire_lapse lapse = { .kind = WIRE_LAPSE_STINT,
		                    .start_ticks = pulse->stint_ticks,
		                    .end_ticks = now_ticks };
	if (end == STINT_ANSWERED || !thread.origin.replies) {
		lapse.trace = thread.position.request.trace;
		lapse.origin = thread.origin;
	}
	pulse_tell(pulse, &lapse);
}

static inline uint64_t stamp(struct wire_pulse *pulse, enum stint_end end)
{
	uint64_t now_ticks = wire_ticks(process.clock);
	if (UNLIKELY(is_notable(pulse->stint_ticks, now_ticks)))
		note_gap(pulse, now_ticks, end);
	pulse->stint_ticks = now_ticks;
	return now_ticks;
}

void pulse_end_stint(struct wire_pulse *pulse, enum stint_end end)
{
	stamp(pulse, end);
}

void pulse_wake(struct wire_pulse *pulse)
{
	if (pulse->turn_ticks)
		return;
	uint64_t rested_ticks = pulse->stint_ticks;
	uint64_t now_ticks = stamp(pulse, STINT_LEFT);
	/* A wait that ends at once was for something that had come during the turn before. */
	bool follows_long_turn =
		pulse->ready_ticks && now_ticks - rested_ticks < hunt_orders()->ticks_per_ms;
	pulse->ready_ticks = follows_long_turn ? pulse->ready_ticks : now_ticks;
	wire_store(&pulse->turn_ticks, now_ticks);
}

__attribute__((cold, noinline)) static void time_turn(struct wire_pulse *pulse)
{
	uint64_t now_ticks = stamp(pulse, STINT_LEFT);
	if (!is_notable(pulse->turn_ticks, now_ticks))
		return;
	pulse->ready_ticks = pulse->turn_ticks;
	pulse->backlog_ticks = now_ticks + hunt_orders()->notable_ticks;
	pulse_tell(pulse, &(struct wire_lapse){ .kind = WIRE_LAPSE_TURN,
	                                        .start_ticks = pulse->turn_ticks,
	                                        .end_ticks = now_ticks });
}

void pulse_rest(struct wire_pulse *pulse)
{
	if (!pulse->turn_ticks)
		return;
	pulse->ready_ticks = 0;
	if (UNLIKELY(hunt_orders()->is_alert))
		time_turn(pulse);
	wire_store(&pulse->turn_ticks, 0);
}

uint64_t pulse_take_up(struct wire_pulse *pulse)
{
	if (pulse->turn_ticks)
		return stamp(pulse, STINT_LEFT);
	pulse_wake(pulse);
	return pulse->stint_ticks;
}
