/* One request as a graph that can be timed again.
 *
 * Its vertices are moments: the start and the end of each member and of the request. An edge says
 * that one moment comes at least so long after another, and each moment has a cause: the edge that
 * it did wait for, as long as it was in the request. So the longest paths give back the request's
 * own times. A zeroed schedule is ready, and can be reused from request to request. */
#pragma once

#include "analysis/model/layout.h"

enum {
	MOMENT_FIRST,
	MOMENT_LAST,
};

enum step_kind {
	STEP_WORK,  /* a member without children, from its start to its end */
	STEP_OWN,   /* a parent's time before, between or after its children */
	STEP_DELAY, /* from a moment that a member waited for until it went on */
};

struct schedule_step {
	int64_t length_ns;
	uint32_t from, to;
	uint32_t owner; /* a member, or MODEL_NONE */
	uint32_t next;  /* from the same moment, or MODEL_NONE */
	enum step_kind kind;
};

struct moment {
	int64_t earliest_ns, latest_ns; /* from the request's start; see timing.h */
	uint32_t first_step, cause;
	uint32_t waiting; /* steps into it that are not yet in order */
};

struct schedule {
	struct layout layout;
	VEC(struct moment) moments;
	VEC(struct schedule_step) steps;
	VEC(uint32_t) order; /* of the moments, causes first */
	bool is_broken;      /* a timestamp contradicts a wait of the model */

	bool waits_within_tasks;
	VEC(struct offer) offers;      /* scratch */
	VEC(uint32_t) member_of;       /* per activity */
	VEC(uint32_t) latest_of_group; /* in the family so far */
};

/* False if the request has no activity, or times that cannot be. */
bool schedule_make(struct schedule *schedule, const struct causal_model *model, size_t request);
void schedule_free(struct schedule *schedule);

static inline const struct schedule_step *schedule_step(const struct schedule *schedule,
                                                        uint32_t index)
{
	return index == MODEL_NONE ? NULL : &schedule->steps.items[index];
}

/* The steps that leave a moment. */
#define schedule_for_each_step(step, schedule, moment)                                             \
	for (const struct schedule_step *step = /* NOLINT(bugprone-macro-parentheses) */           \
	     schedule_step(schedule, (schedule)->moments.items[moment].first_step);                \
	     step; (step) = schedule_step(schedule, (step)->next))

/* The critical path, from the last step to the first. */
#define schedule_for_each_cause(step, schedule)                                                    \
	for (const struct schedule_step *step = /* NOLINT(bugprone-macro-parentheses) */           \
	     schedule_step(schedule, (schedule)->moments.items[MOMENT_LAST].cause);                \
	     step;                                                                                 \
	     (step) = schedule_step(schedule, (schedule)->moments.items[(step)->from].cause))

static inline uint32_t moment_of_start(uint32_t member)
{
	return 2 + 2 * member;
}

static inline uint32_t moment_of_end(uint32_t member)
{
	return 3 + 2 * member;
}

static inline uint32_t schedule_kind(const struct schedule *schedule, uint32_t member)
{
	const struct layout *layout = &schedule->layout;
	return layout->execution.activities.items[layout->members.items[member].activity].kind;
}
