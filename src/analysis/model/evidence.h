/* Whether a node's start moves with a candidate's end.
 *
 * The chosen candidates leave each row a residual: how much later the node started than the latest
 * of them allows. Another candidate is needed if it explains that better, in one of three ways. */
#pragma once

#include "analysis/model/gap_table.h"

/* Set `table` and `tick_ns`, and zero the rest. */
struct residuals {
	const struct gap_table *table;
	int64_t tick_ns;
	int64_t anchor_floor_ns;
	int64_t *ns; /* per row */
	gap_list sorted;
	double *surprise; /* per row: minus the logarithm of the share that are as large */
	gap_list scratch;
};

struct wait_evidence {
	/* It usually comes last: its gaps vary less than the residuals, by this many nats. */
	double tightening;
	bool is_tighter;
	/* It sometimes comes last: in this many rows with its smallest gaps, or 0, the residuals
	 * are too large for chance. Or its gaps pile up, in rows where the residuals are scattered.
	 */
	size_t late_count;
	bool is_piled;
	double gain; /* what choosing it would take off the residuals' logarithms */
};

void residuals_update(struct residuals *residuals);
void residuals_free(struct residuals *residuals);

struct wait_evidence evidence_for(struct residuals *residuals, const struct gap_column *candidate);

static inline bool evidence_suffices(struct wait_evidence evidence)
{
	return evidence.is_tighter || evidence.late_count || evidence.is_piled;
}
