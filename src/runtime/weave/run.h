/* Gives advice the fields of an occurrence, and runs it. */
#pragma once

#include "runtime/weave/weaver.h"

#pragma GCC visibility push(hidden)

/* `advice` has a bit for each. They go from last to first, so no occurrence is joined to itself. */
void run_advice(struct weaver *weaver, const struct occurrence *occurrence, uint64_t advice,
                const struct baggage *seen, struct baggage *carried);
/* Counts an overflow in their queries instead. */
void run_lose(struct weaver *weaver, uint64_t advice);

#pragma GCC visibility pop
