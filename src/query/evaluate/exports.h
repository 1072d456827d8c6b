/* What a recorded span exports as a trace point. */
#pragma once

#include "query/catalogue.h"
#include "query/plan.h"
#include "trace/trace.h"

static inline bool span_is_point(const struct span *span)
{
	return !(span->flags & SPAN_SYNTHETIC);
}

/* Its text is the span's, or else in the arena. */
struct datum span_export(const struct span *span, const struct plan_field *field,
                         struct arena *arena);

void catalogue_add_traces(struct catalogue *catalogue, const struct trace *traces, size_t count);
