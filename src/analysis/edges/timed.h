/* A request has a latency only if its root has both a start and an end. */
#pragma once

#include "base/warnings.h"
#include "trace/trace.h"

static inline bool trace_is_timed(const struct trace *trace)
{
	return !(trace->spans[0].flags & (SPAN_UNTIMED | SPAN_UNFINISHED));
}

/* Says that so many were left out, if any were. */
void warn_of_untimed(struct warnings *warnings, size_t count);
