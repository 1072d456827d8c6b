/* How two sets of requests differ, beyond the findings. It owes nothing to the traces.
 *
 *   gap_ns = mix_ns + the sum of the differences' change_ns + rest_ns */
#pragma once

#include "result/cluster.h"
#include "result/pattern.h"
#include "result/regression.h"

#define CALLER_NONE UINT32_MAX

/* How the requests came to be on their sides. */
enum division {
	DIVISION_INPUTS,
	DIVISION_TIME,
	DIVISION_ATTRIBUTE,
	DIVISION_CONDITION,
	DIVISION_CLUSTERS,
};

/* The least slowdown that matters: a part of a request's latency, or a time. The other is 0. */
struct min_change {
	double share, ns;
};

struct side_summary {
	const struct symbol *name;        /* short: "before", "slow", "1.4.2" */
	const struct symbol *description; /* a path, a period or a condition */
	struct latency_summary latency;
	uint64_t errors;
	double error_rate;
};

struct group_comparison {
	const struct symbol *name;
	struct figures count, share, mean_ns;
	double mix_ns; /* what the change in its share adds to the gap */
};

/* A node of the tree of calling contexts. */
struct caller {
	struct frame frame;
	uint32_t parent; /* an index into the same list, or CALLER_NONE */
};

/* A place in one calling context, and its mean time on the critical path under the common mix. */
struct difference {
	struct place place;
	uint32_t context; /* an index into the callers */
	struct figures time_ns;
};

/* A calling context, and its mean time on the critical path under the common mix. */
struct timed_call {
	struct frame frame;
	uint32_t parent;        /* an earlier index into the same list, or CALLER_NONE */
	struct figures time_ns; /* with all that it calls, listed or not */
	struct figures own_ns;  /* the sum of its differences: its own time, and its links */
};

/* A change at a place that is real and large, and yet no finding. */
struct side_note {
	struct place place;
	const struct symbol *group; /* NULL if it is of several */
	struct figures time_ns;
	double hit_share, p_value;
};

typedef VEC(struct side_note) side_note_list;

struct comparison {
	enum division division;
	bool is_circular; /* the sides were told apart by their latency */
	struct min_change min_change;
	struct side_summary before, after;
	uint64_t left_out;       /* requests on neither side */
	double failures_p_value; /* against more failing after */
	bool fails_more;

	double gap_ns, mix_ns, rest_ns;
	double margin_ns; /* of the gap less the mix, at 95% */
	bool mix_changed;
	VEC(struct group_comparison) groups; /* the largest first */
	VEC(struct caller) callers;
	VEC(struct difference) differences;     /* the largest first, either way */
	VEC(struct structure_change) structure; /* likewise */
	VEC(struct timed_call) call_tree;       /* the longest on either side, the longest first */
	side_note_list improvements;
	side_note_list off_path; /* slower, but no request waits for it yet; times are per call */

	struct mined_patterns patterns;
	struct request_clusters clusters;
};

const char *division_name(enum division division);

/* With no requests yet, on sides named "before" and "after". */
struct comparison *comparison_new(enum division division, struct min_change min_change);
void comparison_free(struct comparison *comparison); /* accepts NULL */

__attribute__((format(printf, 3, 4))) void
side_summary_name(struct side_summary *side, const char *name, const char *description, ...);

static inline bool comparison_has_both_sides(const struct comparison *comparison)
{
	return comparison->before.latency.count && comparison->after.latency.count;
}

static inline double figures_change(struct figures figures)
{
	return figures.after - figures.before;
}
