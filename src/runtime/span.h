/* What the library keeps in the program's struct pythia_span. */
#pragma once

#include <pythia/pythia.h>

#include "runtime/thread.h"

struct __attribute__((may_alias)) span {
	uint64_t active; /* as in the public struct; the rest is valid only if it is set */
	uint64_t id;     /* 0 if the request only passes through */
	struct wire_trace trace;
	struct position outer; /* where the thread was before */
	uint32_t serial;       /* of the process: a child must not end its parent's spans */
	uint8_t sample_depth;
	uint8_t end_flags;
	bool is_instant;
};

_Static_assert(sizeof(struct span) <= sizeof(struct pythia_span), "it must fit the ABI");

/* Whether the span is recorded, and by this process. */
static inline bool span_is_ours(const struct span *span)
{
	return span->id && span->serial == identity_serial(wire_load(process.identity));
}
