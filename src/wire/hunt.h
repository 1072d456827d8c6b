/* The node's orders in a hunt for rare stalls, and the threads' log of what took long. See pulse.h
 * for the terms. */
#pragma once

#include "wire/ring.h"

#define WIRE_LAPSES 8192

enum wire_lapse_kind {
	WIRE_LAPSE_STINT,
	WIRE_LAPSE_TURN,    /* it follows its stints */
	WIRE_LAPSE_REQUEST, /* from its arrival to its first reply */
	WIRE_LAPSE_FORK,    /* within a stint; it has left a landmark */
};

struct wire_lapse {
	uint64_t serial; /* one more than its number in the log; set last */
	uint64_t start_ticks, end_ticks;
	uint64_t read_ticks;       /* of a request */
	struct wire_trace trace;   /* zero outside a request */
	struct wire_origin origin; /* likewise */
	uint32_t tid;              /* in its own PID namespace */
	uint16_t process, ring;
	uint16_t callee; /* the point of the last call that a request made; or 0 */
	uint8_t kind;    /* enum wire_lapse_kind */
	struct wire_pulse pulse;
};

struct wire_hunt {
	/* Written by the node. */
	_Alignas(WIRE_CACHE_LINE) uint64_t threshold_ticks; /* 0 if there is no hunt */
	uint64_t notable_ticks;                             /* a fraction of that */
	uint64_t ticks_per_ms;
	uint32_t jiffy_ms;  /* the grain of the kernel's times for a socket */
	wire_flag is_alert; /* a thread sets it too, after a long fork */

	/* Written by threads. */
	_Alignas(WIRE_CACHE_LINE) uint64_t lapse_count;
	struct wire_lapse lapses[WIRE_LAPSES];
};
