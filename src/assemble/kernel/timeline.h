/* One thread's past, as far as the kernel's events tell it. A zeroed timeline is empty. */
#pragma once

#include "assemble/kernel/kernel_event.h"
#include "base/vec.h"
#include "trace/wait.h"

struct period {
	int64_t start_ns, end_ns;
};

static inline int64_t period_ns(struct period period)
{
	return MAX(period.end_ns - period.start_ns, 0);
}

static inline struct period period_within(struct period period, struct period bounds)
{
	return (struct period){ MAX(period.start_ns, bounds.start_ns),
		                MIN(period.end_ns, bounds.end_ns) };
}

/* A time in one state. */
struct stretch {
	struct period period;
	const struct symbol *system_call; /* may be NULL */
	struct task blocker;              /* who woke it, or had its processor; no tid if nobody */
	uint32_t event_count;             /* that were recorded in it, at the thread's cost */
	uint8_t wait;                     /* enum wait_kind */
	uint8_t sources;                  /* enum kernel_source */
	bool is_stolen;                   /* its processor was itself not running */
	bool is_running;                  /* a page fault may be served either way */
};

enum mark_kind {
	MARK_METRIC,
	MARK_DISK_READ,
	MARK_DISK_WRITE,
};

/* Something that it used at one moment. */
struct mark {
	int64_t time_ns;
	int64_t amount;
	int64_t seek_bytes; /* from the end of its last request to the same disk */
	uint8_t kind;       /* enum mark_kind */
	uint8_t metric;     /* enum span_metric */
};

/* A time in which it worked for one request. */
struct visit {
	struct period period;
	struct trace_id trace;
};

/* Each list is in order of time. */
struct timeline {
	struct task task;
	VEC(struct stretch) stretches;
	VEC(struct mark) marks;
	VEC(struct visit) visits;
};

void timeline_free(struct timeline *timeline);

/* Joins it to the last one if the two are alike. */
void timeline_append(struct timeline *timeline, struct stretch stretch);
/* Wherever it was blocked from `since_ns` on, it turns out to have been for this. */
void timeline_revise_waits(struct timeline *timeline, int64_t since_ns, enum wait_kind wait,
                           struct task blocker);
/* So much of its running since `since_ns` was stolen. Nothing says when, so it is taken from the
 * middle of the longest stretch, if that has room. */
void timeline_steal(struct timeline *timeline, int64_t since_ns, int64_t stolen_ns);
void timeline_add_visit(struct timeline *timeline, struct visit visit);

/* The first that ends, or happens, after this time; or NULL. */
const struct stretch *timeline_stretch_after(const struct timeline *timeline, int64_t time_ns);
const struct mark *timeline_mark_after(const struct timeline *timeline, int64_t time_ns);
const struct visit *timeline_visit_at(const struct timeline *timeline,
                                      int64_t time_ns); /* or NULL */

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare their first argument */
#define timeline_for_each_stretch(each, timeline, within)                                          \
	for (const struct stretch *each = timeline_stretch_after(timeline, (within).start_ns);     \
	     each && each < (timeline)->stretches.items + (timeline)->stretches.count &&           \
	     each->period.start_ns < (within).end_ns;                                              \
	     each++)

#define timeline_for_each_mark(each, timeline, within)                                             \
	for (const struct mark *each = timeline_mark_after(timeline, (within).start_ns);           \
	     each && each < (timeline)->marks.items + (timeline)->marks.count &&                   \
	     each->time_ns <= (within).end_ns;                                                     \
	     each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Drops what ended before this time. Returns the bytes that the rest takes. */
size_t timeline_forget(struct timeline *timeline, int64_t before_ns);
