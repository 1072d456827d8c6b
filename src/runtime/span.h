/* What the library keeps in the program's struct pythia_span. */
#pragma once

#include <pythia/pythia.h>

#include "runtime/thread.h"

/* Bits of pythia_span.active. The rest of the struct is valid only if one is set. */
enum span_state {
	SPAN_RECORDED = 1 << 0, /* else its request only passes through */
	SPAN_OPEN = 1 << 1,     /* else it is an event */
	SPAN_CHANGED_REQUEST = 1 << 2,
	SPAN_MEASURED = 1 << 3,
	SPAN_FAILED = WIRE_FAILED,
	SPAN_ADVISED = 1 << 5, /* it has an occurrence, whether it is recorded or not */
};

struct __attribute__((may_alias)) span {
	uint64_t state;
	uint64_t id;
	uint32_t serial; /* of the process: a child must not end its parent's spans */
	struct wire_trace trace;
	struct position outer;  /* the thread's before; `request` only with SPAN_CHANGED_REQUEST */
	uint64_t outer_baggage; /* set aside; likewise */
	uint64_t occurrence;
};

_Static_assert(sizeof(struct span) <= sizeof(struct pythia_span), "it must fit the ABI");

/* Whether the span is recorded, and by this process. */
static inline bool span_is_ours(const struct span *span)
{
	return (span->state & SPAN_RECORDED) &&
	       span->serial == identity_serial(wire_load(process.identity));
}
