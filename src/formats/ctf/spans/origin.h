/* Where an event came from. */
#pragma once

#include "base/map.h"
#include "trace/span.h"

struct origin {
	int32_t pid, tid; /* 0 if unknown */
	const struct resource *resource;
};

/* A span that begins now, on this thread, with an id that is the same in every run. `serial` tells
 * apart those of one instant. */
static inline struct span origin_begin_span(struct origin origin, int64_t time_ns, uint64_t serial)
{
	uint64_t id = hash_pair(hash_pair(origin.resource->hash, time_ns), serial) | 1;
	return (struct span){
		.trace.low = id,
		.id = id,
		.start_ns = time_ns,
		.end_ns = time_ns,
		.resource = origin.resource,
		.thread = origin.tid,
		.flags = SPAN_UNFINISHED,
	};
}

static inline void span_finish(struct span *span, int64_t time_ns)
{
	span->end_ns = time_ns;
	span->flags &= ~SPAN_UNFINISHED;
}
