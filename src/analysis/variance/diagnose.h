/* From requests to findings: groups them, judges every level of the tree of groups, and gives the
 * verdict. It does no I/O and reads no clock, so files, replays and live runs all share it. */
#pragma once

#include "analysis/variance/judge.h"

#define DIAGNOSIS_ALPHA 0.01

struct diagnosis_options {
	/* The system of which the table holds a part; NULL if the table is all of it. */
	const struct population *population;
	/* For the loop: the same requests will be tested again, and tentative findings are wanted.
	 */
	bool is_interim;
	/* Weights stand for earlier requests, not for ones in between, so no queue is hidden. */
	bool is_excerpt;
};

/* Fills the report's groups, findings and verdict, and adds to its warnings. */
void diagnose(const struct edge_table *table, struct diagnosis_options options,
              struct report *report);

/* The same for whole traces, in order of start. */
void diagnose_traces(const struct trace *traces, size_t count, const struct config *config,
                     struct report *report);
void diagnose_traces_with(const struct trace *traces, size_t count, const struct config *config,
                          struct diagnosis_options options, struct report *report);

/* In a group, below which there can be no finding of any kind. */
size_t diagnose_fewest_requests(struct thresholds thresholds);
