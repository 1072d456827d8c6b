/* Where a trace's spans wait for each other. No message says that a trace is complete, so one
 * leaves when it has a root and has been quiet for a moment, when it has waited long, or when room
 * is needed. Of each span, only what its request row depends on is kept. */
#pragma once

#include "base/map.h"
#include "trace/trace_set.h"

#define LOBBY_MAX_BYTES ((size_t)160 * 1024 * 1024)

struct waiting_trace {
	struct trace_id id;
	struct span_run *runs;
	uint64_t first_round;
	int64_t first_ns, last_ns; /* of arrival */
	bool has_root;
};

/* A zeroed one is empty and ready. */
struct lobby {
	VEC(struct waiting_trace) traces; /* in order of arrival */
	struct map by_id;
	size_t bytes;
};

/* `round` numbers the batch. */
void lobby_add(struct lobby *lobby, const struct span_batch *batch, uint64_t round, int64_t now_ns);

/* Gets the traces that leave, some at a time. They last until it returns. */
typedef void lobby_receiver(void *context, const struct trace *traces, size_t count);

/* Returns how many had to leave early, for room. */
size_t lobby_release(struct lobby *lobby, int64_t now_ns, lobby_receiver *receive, void *context);
void lobby_free(struct lobby *lobby);
