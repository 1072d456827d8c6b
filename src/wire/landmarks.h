/* Copies that threads make of their stacks, for a hunt. They stay in their process, and may hold
 * the bytes of a request, so a node wipes them once it has unwound them, and when it leaves. */
#pragma once

#include <stdint.h>

#define WIRE_LANDMARK_BYTES 65536

struct wire_landmark {
	uint64_t pc, sp, frame_pointer;
	uint64_t length; /* set last */
	uint8_t bytes[WIRE_LANDMARK_BYTES];
};

enum wire_landmark_kind {
	WIRE_LANDMARK_READ, /* where an event loop reads a request */
	WIRE_LANDMARK_WAIT, /* the same thread's next, for events */
	WIRE_LANDMARK_FORK, /* that was long; there can be another once it is wiped */
	WIRE_LANDMARK_COUNT,
};
