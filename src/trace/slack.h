/* Who waits for whom within one request, and how much later each span could have ended.
 *
 * As on the critical path, timing alone decides: a span is taken to wait for all its siblings that
 * ended before it began, and a parent for all its children. */
#pragma once

#include "trace/trace.h"

#define SLACK_UNAWAITED (-1)

struct span_slack {
	uint32_t after;   /* of the siblings that it waited for, the last to end; or SPAN_NONE */
	uint32_t before;  /* of those that waited for it, the first to begin; or SPAN_NONE */
	int64_t slack_ns; /* without delaying the request; SLACK_UNAWAITED if that never waits */
	bool is_awaited;  /* by its parent */
};

/* One for each span, released with free(). */
struct span_slack *slack_find(const struct trace *trace);
