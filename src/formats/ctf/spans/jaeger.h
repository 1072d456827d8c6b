/* Spans from the jaeger_ust:start_span and end_span events of Jaeger's clients. A span may end on
 * another thread. A zeroed one is ready. */
#pragma once

#include "formats/ctf/library/event.h"
#include "formats/ctf/spans/origin.h"
#include "trace/trace_set.h"

struct jaeger_spans {
	struct span_batch batch;
	struct map open; /* from trace and span id to an index into the batch */
	uint64_t stray_ends;
};

bool is_jaeger_event(const struct ctf_event *event);
void jaeger_spans_add(struct jaeger_spans *spans, const struct ctf_event *event,
                      struct origin origin);
/* Moves the spans to `out`, and frees the rest. */
void jaeger_spans_finish(struct jaeger_spans *spans, struct span_batch *out,
                         struct warnings *warnings);
