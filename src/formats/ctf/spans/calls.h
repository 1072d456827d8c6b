/* Spans from the function entries and exits of lttng_ust_cyg_profile. A zeroed one is ready. */
#pragma once

#include "formats/ctf/spans/images.h"
#include "formats/ctf/spans/origin.h"
#include "trace/trace_set.h"

struct call {
	struct span span; /* its `parent` is the index of its caller, which comes before it */
	uint64_t address;
	int32_t pid;
};

struct calls {
	VEC(struct call) list;
	struct map innermost; /* from a thread to the call that it is in */
	uint64_t stray_exits;
	bool lacks_threads;
	struct images images;
};

bool is_call_event(const struct ctf_event *event);
void calls_add(struct calls *calls, const struct ctf_event *event, struct origin origin);
/* Events were lost, so the next exit may be that of another call. */
void calls_cut(struct calls *calls);
/* Moves the spans to `out`, and frees the rest. See requests.h for `operation`. */
void calls_finish(struct calls *calls, const char *operation, struct span_batch *out,
                  struct warnings *warnings);
