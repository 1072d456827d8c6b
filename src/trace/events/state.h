/* The inside of an event log, for the files of this folder.
 *
 * A point is an event of a task, in any request. A run is one instance of a task: its rows in one
 * request, on one machine and, for most tasks, with one item. Indices are handed out as threads
 * come, so no result may depend on them until settling has put them in order. */
#pragma once

#include "base/map.h"
#include "trace/events/batch.h"
#include "trace/events/rows.h"

#define POINT_NONE UINT32_MAX
#define POINTS_MAX 2000

struct log_point {
	const struct symbol *task_name, *name;
	uint64_t row_count;
	uint32_t task;
	float tie_rank; /* orders events of one instant, where the order of the input does not */
};

struct log_task {
	const struct symbol *name;
	bool splits_by_item; /* else a run goes on from item to item */
};

struct logged_request {
	const char *id;
	int64_t start_ns; /* until the log is settled, the time of its first row in the input */
	uint64_t first_batch;
	struct row_chain rows;
};

struct event_log {
	pthread_mutex_t lock; /* while rows are added */
	struct row_store store;
	struct arena ids;
	VEC(struct logged_request) requests;
	VEC(const struct symbol *) machines;
	VEC(struct log_point) points;
	struct map requests_by_id, machines_by_name, points_by_name;

	/* Set by settling. */
	uint32_t *renumbered; /* from a point as it was added to the one it is now, or POINT_NONE */
	VEC(struct log_task) tasks;
	bool is_newest_first;
	VEC(struct activity_kind) kinds;
	uint32_t *kind_between; /* two points: see point_pair() */
	int64_t clock_error_ns;
};

/* An index into a square table of points. The one after the last stands for a run's edge. */
static inline size_t point_pair(const struct event_log *log, uint32_t from, uint32_t to)
{
	return from * (log->points.count + 1) + to;
}

static inline size_t point_pair_count(const struct event_log *log)
{
	return (log->points.count + 1) * (log->points.count + 1);
}

/* A known time, moved as far as it can be. */
static inline int64_t time_shifted(int64_t time_ns, double shift_ns)
{
	int64_t whole_ns = (int64_t)MAX(MIN(shift_ns, 0x1p62), -0x1p62);
	return MAX(MIN(time_ns + whole_ns, TIME_MAX_NS), EVENT_TIME_UNKNOWN + 1);
}
