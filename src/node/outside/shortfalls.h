/* What the user should know of a run with --no-inject, or of why there can be none. */
#pragma once

#include "base/warnings.h"
#include "node/outside/lookout.h"

/* For eBPF programs that did not load: adds what it takes. Returns `code`. */
int shortfalls_explain_refusal(int code, struct error *err);
/* `cpu_ns` is what the processes have used. */
void shortfalls_of_lookout(const struct lookout_totals *totals,
                           const struct outside_options *options, int64_t cpu_ns,
                           struct warnings *warnings);
