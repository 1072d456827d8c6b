/* What threads and the node share in a hunt for rare stalls.
 *
 * A *turn* lasts from the return of one wait for work to the start of the next. It consists of
 * *stints*: a stay in one request, or the work between two. A thread reads the clock where a turn
 * or a request begins, and shows that in its pulse. Where they end, it reads the clock only while
 * the node is on the alert, having seen some turn last. What was long goes into the log of lapses.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "wire/flag.h"

#define WIRE_LEAD_UP 8
#define WIRE_LEAD_UP_TYPE_BITS 16

struct wire_pulse {
	uint64_t turn_ticks;    /* when the turn began; 0 while the thread waits for work */
	uint64_t stint_ticks;   /* the thread's latest reading of the clock */
	uint64_t ready_ticks;   /* what a loop reads in this turn may have come this early */
	uint64_t backlog_ticks; /* until then, what it reads may have queued for long */
	uint64_t request_count;
	int32_t client_fd; /* the last that this turn has accepted or read a request from; or -1 */
	wire_flag is_loop; /* it waits for events, and not in its reads */
	/* The latest requests by their count, each its ticks, shifted, and its type. */
	uint64_t lead_up[WIRE_LEAD_UP];
};
