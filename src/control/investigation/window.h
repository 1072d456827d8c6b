/* Copies of the latest requests of one type. A zeroed window is empty and ready. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

#define WINDOW_REQUESTS_MAX 8192

struct window {
	VEC(struct trace *) traces; /* in order of arrival */
	size_t span_count;
	int64_t forgotten_ns; /* the latest start among those that had to make room */
};

void window_add(struct window *window, const struct trace *trace);
/* Forgets the oldest until the rest are within WINDOW_REQUESTS_MAX and `max_spans`, and all that
 * began before `horizon_ns`. */
void window_trim(struct window *window, size_t max_spans, int64_t horizon_ns);
void window_free(struct window *window);
