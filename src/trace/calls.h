/* The last step of assembly: what kind of call joins each span to its parent. */
#pragma once

#include "trace/trace.h"

/* Sets SPAN_ASYNC on consumers, and SPAN_REMOTE on the far end of each synchronous call. */
void calls_classify(struct trace *trace);

/* Whether the instrumentation itself says that `span` answers a call that `parent` waits for. */
static inline bool call_is_declared(const struct span *parent, const struct span *span)
{
	return parent->kind == SPAN_KIND_CLIENT && span->kind == SPAN_KIND_SERVER;
}
