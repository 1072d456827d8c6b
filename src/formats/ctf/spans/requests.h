/* Finds the requests in a trace of function calls.
 *
 * `main`, a thread's body and an event loop last about as long as their process was recorded, so
 * they are no requests: what they call is. */
#pragma once

#include "formats/ctf/spans/calls.h"

/* Adds the calls to `out`, a trace for each request. A function that matches `operation`, which may
 * be NULL, is kept however long it lasts. */
void requests_from_calls(struct call *calls, size_t count, const char *operation,
                         struct span_batch *out, struct warnings *warnings);
