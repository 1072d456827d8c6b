/* A causal model as it is reported: relations between named segments, and what follows from them
 * for the requests' time. docs/model.md defines the terms. A zeroed one is empty and ready. */
#pragma once

#include "base/vec.h"
#include "result/group.h"
#include "trace/id.h"

/* Between two segments; in a pipeline, between two tasks. */
struct relation {
	const struct symbol *first, *second;
	const struct symbol *within;  /* the parent of two spans; NULL at the top */
	uint32_t support, violations; /* the cases that had both, and those that contradict it */
	bool is_in_task;              /* one follows the other in a task, as its events say */
	bool is_presumed;             /* the order is certain, but no wait was seen */
};

typedef VEC(struct relation) relation_list;

/* Segments that repeat in turn. */
struct segment_loop {
	VEC(const struct symbol *) segments;
	double rounds; /* the mean, where it runs at all */
};

/* Time on the critical path, per request. */
struct critical_time {
	double own_ns;   /* in the segment, and not in a child */
	double delay_ns; /* from the end of what it waited for until it went on */
};

struct segment_summary {
	const struct symbol *name;
	uint64_t count;
	double duration_ns, slack_ns; /* means over its occurrences */
	double criticality;           /* of the requests that have it, those whose path it is on */
	struct critical_time all, slow, rest;
	bool is_detached; /* nothing ever waits for it, so its slack has no end */
};

/* An activity of one request. */
struct timed_segment {
	const struct symbol *name;
	int64_t start_ns, duration_ns, slack_ns; /* the start is from that of the request */
	bool is_critical, is_detached;
};

/* A segment's duration becomes duration * factor + added_ns. */
struct change {
	const struct symbol *segment;
	double factor;
	int64_t added_ns;
};

typedef VEC(struct change) change_list;

struct prediction {
	struct change change;
	struct latency_summary latency;
};

/* Single changes, each tried on the same requests. */
struct what_if_grid {
	struct latency_summary latency; /* of those requests, as they were */
	VEC(struct prediction) predictions;
};

struct model_report {
	uint64_t request_count;
	uint64_t sampled_count; /* the requests that the relations were learned from */

	relation_list happens_before, mutual_exclusion, pipelines;
	relation_list
		bypasses; /* waits that happens_before implies only through optional segments */
	relation_list order_only; /* always earlier, but not waited for */
	relation_list calls;      /* from a span to its children */
	VEC(struct segment_loop) loops;

	struct latency_summary latency;
	VEC(struct segment_summary) segments; /* most time on the critical path first */
	uint64_t slow_count;                  /* the slowest 5% */
	double slow_mean_ns, rest_mean_ns;

	change_list changes;
	struct latency_summary predicted; /* if there are changes */
	struct what_if_grid grid;         /* if it was asked for */

	struct id_text request_id;         /* if one request was asked for: */
	VEC(struct timed_segment) request; /* its activities, in order of start */
	int64_t request_ns, request_predicted_ns;
};

static inline double critical_time_ns(struct critical_time time)
{
	return time.own_ns + time.delay_ns;
}

/* How much longer the slow requests spend on it than the rest. */
static inline double segment_excess_ns(const struct segment_summary *segment)
{
	return critical_time_ns(segment->slow) - critical_time_ns(segment->rest);
}

/* The segments with an excess, largest first. The caller frees the copies. */
struct segment_summary *model_report_anomalies(const struct model_report *report, size_t *count);
void model_report_free(struct model_report *report);
