/* Adds up request rows, or summaries of them, by group. A zeroed tally is empty and ready. */
#pragma once

#include "base/map.h"
#include "store/requests.h"

struct tally {
	bool splits_groups;             /* by service and operation */
	struct summary_request request; /* for its series, if it wants one */
	struct group_summaries summaries;
	VEC(double) squares; /* for each group, the weighted sum of squared deviations */
	struct map groups, buckets;
};

void tally_add_row(struct tally *tally, const struct request_row *row);
/* All the rows of `part` must lie in one step of the series. */
void tally_add_summary(struct tally *tally, const struct group_summary *part);
/* The step that a start within the range lies in; 0 if there is no series. */
size_t tally_step_of(const struct tally *tally, int64_t start_ns);
/* Hands over the summaries, and frees the rest. */
struct group_summaries tally_finish(struct tally *tally);
