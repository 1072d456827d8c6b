/* From requests to a report on how two sides of them differ: see docs/compare.md. */
#pragma once

#include "analysis/clusters/clusters.h"
#include "result/report.h"
#include "trace/selection.h"

#define MIN_CHANGE_DEFAULT ((struct min_change){ .share = 0.1 })

/* What is to be compared. Only the members of its division count. */
struct compare_plan {
	enum division division;
	struct min_change min_change;

	struct selection *before;
	const char *input_names[SIDE_COUNT];
	int64_t at_ns;
	const char *by;
	const struct condition *condition;
	struct metric_names metrics;
};

/* The division that the members which are set ask for. */
enum division compare_plan_division(const struct compare_plan *plan, bool by_clusters);

/* Fills the report's comparison, groups, findings and verdict, and adds to its warnings. With two
 * inputs, `selection` is the later. Spans that were recorded only during a search are taken out of
 * the selections. Fails if the plan names an attribute or metric that no request has. */
int compare_requests(const struct compare_plan *plan, struct selection *selection,
                     const struct config *config, struct report *report, struct error *err);

/* "10%" or "5ms". */
int min_change_parse(const char *text, struct min_change *out, struct error *err);
