/* What is usual in a log: which event follows which, how soon, and where in its request. */
#pragma once

#include "trace/events/sample.h"

struct point_habit {
	uint32_t count;
	uint32_t first_count, last_count; /* of the requests that it opens, and closes */
	double offset_ns;                 /* from the middle of its request */
};

struct step_habit {
	uint32_t count;
	uint32_t timed_count; /* those of which both times are known */
	float log_sum;        /* of their durations */
};

/* Once learned, any number of threads may read it. */
struct habits {
	const struct event_log *log;
	struct point_habit *points;
	struct step_habit *steps; /* see point_pair() */
	bool *is_orderly;         /* for each task: nearly all its runs take the usual steps */
	double request_ns;        /* how long one takes */
	bool has_corrupt_times;
};

/* The sample's clocks must have been corrected. */
void habits_learn(struct habits *habits, const struct event_log *log,
                  const struct log_sample *sample);
void habits_free(struct habits *habits);

/* Stands for the point before a run's first, and after its last. */
static inline uint32_t habits_edge(const struct habits *habits)
{
	return habits->log->points.count;
}

/* False only if the points are common, and yet next to never follow one another. */
bool habits_allow_step(const struct habits *habits, uint32_t from, uint32_t to);
bool habits_allow_run(const struct habits *habits, const struct run *run);
/* Whether the point is ever its request's first event, or with `at_end` its last. */
bool habits_allow_outermost(const struct habits *habits, uint32_t point, bool at_end);
double habits_step_ns(const struct habits *habits, uint32_t from, uint32_t to);
