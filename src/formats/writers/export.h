/* A span as it leaves Pythia: what the formats that keep spans have in common. */
#pragma once

#include "trace/span.h"

/* Times as the source gave them, so that a reader can make its own skew correction. */
static inline int64_t export_start_ns(const struct span *span)
{
	return span->flags & SPAN_UNTIMED ? 0 : span->start_ns - span->shift_ns;
}

static inline int64_t export_end_ns(const struct span *span)
{
	return span->flags & SPAN_UNTIMED ? 0 : span->end_ns - span->shift_ns;
}

/* An inference is not exported: a reader would take it for the source's word. */
static inline bool export_is_async(const struct span *span)
{
	return span->flags & SPAN_ASYNC && !(span->flags & SPAN_PRESUMED_ASYNC);
}

const struct span_extras *export_extras(const struct span *span); /* never NULL */

/* Boolean attributes that stand for flags which a format has no field for. */
struct export_marks {
	struct attribute items[5];
	uint32_t count;
};

struct export_marks export_marks(const struct span *span);

/* The attribute service.name, which a resource keeps apart from its others. */
struct attribute export_service_name(const struct resource *resource);

/* Always hex, however the input spelled the id. Unless `wide`, a zero upper half is left out. */
struct id_text export_trace_id(struct trace_id id, bool wide);
struct id_text export_span_id(uint64_t id);
