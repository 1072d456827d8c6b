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
#include "trace/selection.h"

struct loop_options {
	const struct config *config; /* borrowed */
	const struct strategy *strategy;
	struct budget budget;
	const struct lineage *past; /* of an earlier loop, to go on from; may be NULL */
	bool keeps_evidence;        /* for loop_list_requests() */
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
/* For when its configuration has been changed in place. The next step drops all findings and looks
 * again; the totals, the lineage and what surveys have shown are kept. */
void loop_reconsider(struct loop *loop);
bool loop_is_searching(const struct loop *loop);

/* Between any two steps: fills in the report, but for its counts of traces and spans. */
void loop_report(struct loop *loop, struct report *report);
/* Only the findings, warnings and instrumentation, which is cheaper. */
void loop_report_so_far(struct loop *loop, struct report *report);
/* The requests that show such a report: the findings' examples, those that they rest on, the
 * lineage's slow ones, and the latest of each type. They are lent until the next step. */
void loop_list_requests(const struct loop *loop, const struct report *report,
                        struct selection *out);
