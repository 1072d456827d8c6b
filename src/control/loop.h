/* The loop: it finds problem groups, turns on points to find their causes, and turns them off
 * again.
 *
 * A step is pure: an observation goes in and switches come out, with no I/O and no clock, so live
 * processes and recordings drive the same code. One thread uses a loop at a time. docs/loop.md says
 * how it decides. */
#pragma once

#include "control/budget.h"
#include "control/search/strategy.h"
#include "result/report.h"

struct loop_options {
	const struct config *config; /* borrowed */
	const struct strategy *strategy;
	struct budget budget;
	const struct lineage *past; /* of an earlier loop, to go on from; may be NULL */
};

/* Valid until the next step. */
struct decisions {
	const struct point_switch *switches;
	size_t switch_count;
	struct exploration exploration;
	const struct step *steps; /* those that were added to the lineage */
	size_t step_count;
	int64_t start_ns; /* of the loop */
};

struct loop;

struct loop *loop_new(struct loop_options options);
void loop_free(struct loop *loop); /* accepts NULL */

struct decisions loop_step(struct loop *loop, const struct observation *observation);
bool loop_is_searching(const struct loop *loop);

/* Fills in the report, but for its counts of traces and spans. Call it once, after the last step.
 */
void loop_report(struct loop *loop, struct report *report);
/* Between any two steps: the findings, warnings and instrumentation, without the groups. */
void loop_report_so_far(struct loop *loop, struct report *report);
