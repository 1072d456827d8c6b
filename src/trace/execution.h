/* What a causal model is learned from: requests, each a set of timed activities. Event logs and
 * spans both give them, one request at a time, so that a million need not be laid out at once. */
#pragma once

#include "base/symbol.h"
#include "base/vec.h"
#include "trace/id.h"

#define ACTIVITY_NONE UINT32_MAX

/* What an activity does, in any request. */
struct activity_kind {
	const struct symbol *name; /* "task:start_event->end_event", or "service:operation" */
	const struct symbol *task; /* for a span, its name again */
};

/* One occurrence of a segment. Its times are corrected for skew, but may be corrupt. */
struct activity {
	int64_t start_ns, end_ns;
	uint32_t kind;
	/* Indices of earlier activities of the request, or ACTIVITY_NONE. */
	uint32_t parent;   /* the span that it lies in; an event log is flat */
	uint32_t previous; /* the segment of its task that ends where it starts */
	uint64_t item;     /* a hash of the pipeline item that it works on; 0 for none */
	bool is_detached;  /* its parent does not wait for it */
};

/* A zeroed one is ready, and can be reused from request to request. */
struct execution {
	VEC(struct activity) activities; /* a task's are in its own order, a span's after it */
	double weight;                   /* the requests that it stands for */
};

/* Any number of threads may call its functions at once. */
struct execution_source {
	const struct activity_kind *kinds;
	size_t kind_count, request_count;
	const void *context;
	void (*get)(const void *context, size_t request, struct execution *out);
	struct id_text (*id)(const void *context, size_t request);
};
