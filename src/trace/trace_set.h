/* Spans in any order go in; traces come out.
 *
 * Sources fill batches, one per thread or chunk, and add them in the order of the input. Assembly
 * then merges repeated records, resolves parents, cuts cycles and clamps negative durations, and
 * leaves a warning for each kind of repair. Sources need do none of that. */
#pragma once

#include "base/vec.h"
#include "base/warnings.h"
#include "trace/trace.h"

/* A zeroed batch is empty and ready. */
struct span_batch {
	VEC(struct span) spans;
	struct arena arena; /* their attributes and extras */
};

/* A zeroed set is empty and ready. */
struct trace_set {
	VEC(struct trace) traces; /* after assembly, in order of start */
	uint64_t record_count;    /* span records added, before repeats merge */
	VEC(struct span_batch) pending;
	struct arena arena;
};

void span_batch_free(struct span_batch *batch);

/* Takes over the batch's memory and leaves it empty. */
void trace_set_add(struct trace_set *set, struct span_batch *batch);
/* Call once, after the last batch. */
void trace_set_assemble(struct trace_set *set, struct warnings *warnings);
void trace_set_free(struct trace_set *set);
