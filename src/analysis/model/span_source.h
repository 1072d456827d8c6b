/* Traces as the requests of a causal model. A span is an activity named "service:operation", and is
 * clipped to its parent as on the critical path. The source borrows the traces. */
#pragma once

#include "base/map.h"
#include "trace/execution.h"
#include "trace/selection.h"

/* A zeroed one is empty and ready. It must stay in place while its `source` is used. */
struct span_source {
	struct execution_source source;
	VEC(const struct trace *) traces;
	VEC(struct activity_kind) kinds;
	struct map kind_by_span_name, kind_by_name;
	struct naming naming;
};

/* False if the root has no duration to speak of. */
bool span_source_add(struct span_source *spans, const struct trace *trace);
void span_source_add_all(struct span_source *spans, const struct selection *selection,
                         struct warnings *warnings);
/* MAP_MISSING if no span of that service and name was added. */
uint32_t span_source_kind(const struct span_source *spans, const struct span *span);
void span_source_free(struct span_source *spans);
