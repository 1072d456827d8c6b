/* Cuts traces into OTLP export requests of bounded size, with the spans of each sorted into groups
 * that share a resource and a scope. It borrows the traces. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

/* A batch stays below this even as JSON, unless one span alone is larger. It is the longest line
 * that the OpenTelemetry Collector's file receivers take by default. */
#define OTLP_BATCH_MAX_BYTES (1 << 20)

struct otlp_group {
	const struct span *const *spans;
	size_t count;
};

/* Set `traces` and `trace_count`, and zero the rest. */
struct otlp_batches {
	const struct trace *traces;
	size_t trace_count;
	VEC(struct otlp_group) groups; /* of the current batch */
	VEC(const struct span *) spans;
	size_t next_trace;
	uint32_t next_span;
};

bool otlp_batches_next(struct otlp_batches *batches); /* false after the last */
void otlp_batches_free(struct otlp_batches *batches);
