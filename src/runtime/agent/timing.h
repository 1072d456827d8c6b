/* Times the turns and requests of a program that nobody instrumented, for a hunt: it tells the
 * pulse what the hooks have seen. Nothing is sampled out. errno is kept. */
#pragma once

#include "runtime/agent/exchange.h"
#include "runtime/pulse.h"

#pragma GCC visibility push(hidden)

/* Around a wait or a receive. The first of each pair returns whether it has ended the turn, and
 * only then is the second called. */
bool timing_waiting(enum wait wait);
void timing_woken(enum wait wait);
bool timing_receiving(int fd);
void timing_received(void);

bool timing_accepting(void);
void timing_accepted(int fd);

/* Around a fork, and after it in the parent only. The second takes what the first returns. */
uint64_t timing_forking(void);
void timing_forked(uint64_t start_ticks);

/* The rest needs the thread to be acquired. */

/* After pulse_take_up(). */
void timing_start_request(struct wire_pulse *pulse, struct channel *channel, int fd, uint16_t type);
/* Before each reply, while the thread is still in what came before. */
void timing_reply(struct wire_pulse *pulse, struct channel *channel);

/* More of it has come, and the time until then was the client's. */
static inline void timing_restart_request(struct channel *channel)
{
	if (!thread.pulse)
		return;
	channel->timed_ticks = wire_ticks(process.clock);
	channel->queued_ms = 0;
}

#pragma GCC visibility pop
