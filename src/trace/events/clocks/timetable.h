/* The sample as a table: a column for each common point, and a cell in it for each request. A point
 * that repeats within requests has two columns, for its first and its last occurrence. */
#pragma once

#include "trace/events/sample.h"

#define CLOCKS_MAX 256
#define CLOCK_NONE UINT32_MAX

struct cell {
	int64_t time_ns;
	float blur_ns;    /* random, and below the resolution; it keeps rounding from making ties */
	uint32_t machine; /* as the log numbers it */
	uint32_t clock;   /* or CLOCK_NONE */
	bool is_present;
};

struct timetable_column {
	uint32_t task;
	bool starts_run, ends_run; /* mostly */
	double lead_ns, lead_spread_ns;
	double run_ns; /* how long its run usually takes */
	struct cell *cells;
};

struct timetable {
	VEC(struct timetable_column) columns;
	size_t request_count;
	VEC(uint32_t) clocks; /* the machines that are seen often, the busiest first */
	int64_t resolution_ns;
	int64_t middle_ns; /* of the log */
};

void timetable_build(struct timetable *table, const struct event_log *log,
                     const struct log_sample *sample);
void timetable_free(struct timetable *table);
