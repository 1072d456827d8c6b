/* One request's rows, unpacked and sorted into runs. */
#pragma once

#include "trace/events/state.h"

struct run {
	struct row *rows; /* in order of time */
	size_t count;
};

/* A zeroed one is ready, and can be reused from request to request. */
struct request_rows {
	row_list rows; /* run after run */
	VEC(struct run) runs;
	size_t repeat_count; /* of rows that were left out for being exact repeats */
};

/* For a log whose vocabulary is settled, but whose rows are still as they were read. */
void request_rows_load(struct request_rows *out, const struct event_log *log, size_t request);
void request_rows_free(struct request_rows *request);

/* Negative if `a` was logged before `b`, going by the order of the input. */
int rows_compare_places(const struct event_log *log, const struct row *a, const struct row *b);

/* The middle of the request, which a few wrong times cannot move. */
int64_t request_rows_middle_ns(const struct request_rows *request);

static inline struct row *run_last(const struct run *run)
{
	return &run->rows[run->count - 1];
}
