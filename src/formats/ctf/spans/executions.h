/* Spans between two events of the user's choice on one thread. A zeroed one is ready, given the
 * patterns. */
#pragma once

#include "formats/ctf/library/event.h"
#include "formats/ctf/spans/origin.h"
#include "trace/trace_set.h"

struct executions {
	const char *start_pattern, *end_pattern;
	struct map bounds; /* from an event's name to the patterns that it matches */
	struct span_batch batch;
	struct map open; /* from a thread to an index into the batch */
	attribute_list attributes;
	uint64_t threadless;
};

bool executions_want(struct executions *executions, const struct ctf_event *event);
void executions_add(struct executions *executions, const struct ctf_event *event,
                    struct origin origin);
/* Events were lost, so the next end may be that of another execution. */
void executions_cut(struct executions *executions);
/* Moves the spans to `out`, and frees the rest. */
void executions_finish(struct executions *executions, struct span_batch *out,
                       struct warnings *warnings);
