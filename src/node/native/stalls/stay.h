/* A stay: what a thread is in, as its process's memory tells it. Reading it stops nobody. */
#pragma once

#include "inject/target.h"
#include "trace/id.h"
#include "wire/ring.h"

/* It changes with every request and every reply, whether or not those are recorded. */
struct stay {
	struct wire_trace trace; /* zero outside a request */
	struct wire_origin origin;
};

/* False if the memory is gone. Without a ring, a thread has never been in a request. */
bool stay_read(const struct target *target, const struct wire_ring *ring, struct stay *out);
bool stay_equals(const struct stay *a, const struct stay *b);

struct trace_id stay_trace(const struct stay *stay);
bool stay_is_in_request(const struct stay *stay);
bool stay_is_recorded(const struct stay *stay);
/* Not after a reply, nor in a thread that a request has started: those may go on for ever. */
bool stay_owes_answer(const struct stay *stay);
