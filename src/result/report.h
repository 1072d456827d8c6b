/* All that a command concludes, before it is written as text or JSON. A zeroed report is empty and
 * ready; it owes nothing to the traces. */
#pragma once

#include "base/warnings.h"
#include "result/comparison.h"
#include "result/finding.h"
#include "result/lineage.h"
#include "result/query_result.h"
#include "result/search_space.h"
#include "trace/event_counts.h"
#include "trace/skew.h"

enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_HEALTHY,
	VERDICT_FOUND,
};

/* An operation that was recorded, and never mattered. */
struct unused_operation {
	struct frame operation;
	uint64_t span_count;
};

/* What the loop did. The counts are of points. */
struct instrumentation {
	uint32_t cycles;
	size_t enabled, peak_enabled, available;
	uint64_t surveyed_requests, dropped;
	uint64_t kernel_events, kernel_events_lost;
	double watched_share; /* of the time, with --no-inject; else 0 */
	/* Recording's share of the traced CPU time, or of one core if that is more. */
	double overhead;
	double bytes_per_s;                            /* of records */
	double cpu_share_allowed, bytes_per_s_allowed; /* the budget; INFINITY for none */
	int64_t longest_pause_ns;                      /* of a traced thread */
	int64_t start_ns;
	point_name_list points; /* those on at the end, in each service that has reached them */
	struct lineage lineage;
	struct search_space search_space;

	/* For a replay. */
	uint32_t passes;
	VEC(struct unused_operation) unused; /* most spans first */
};

/* What a server's continuous report is of. */
struct report_window {
	int64_t since_ns, reported_ns; /* both 0 in any other report */
	uint64_t diagnosed_count;      /* of its traces */
};

typedef VEC(struct finding) finding_list;

struct report {
	enum verdict verdict;
	uint64_t trace_count, span_count;
	struct report_window window;
	struct event_counts events;
	struct warnings warnings;
	struct skew skew;
	VEC(struct group) groups;                /* a parent comes before its children */
	finding_list findings;                   /* best first */
	struct instrumentation *instrumentation; /* NULL if no loop ran */
	struct comparison *comparison;           /* NULL unless two sides were compared */
	bool ranks_flows;
	VEC(struct ranked_flow) flows; /* the most unusual first */
	VEC(struct query_result) queries;
};

const char *verdict_name(enum verdict verdict);

/* Adds the finding, or merges it with the same cause in another group. The list stays ranked. */
void findings_add(finding_list *findings, const struct finding *finding);

struct instrumentation *instrumentation_copy(const struct instrumentation *instrumentation);
void instrumentation_free(struct instrumentation *instrumentation); /* accepts NULL */
/* Without its events, comparison, flows and queries. */
struct report report_copy_diagnosis(const struct report *report);
void report_free(struct report *report);
