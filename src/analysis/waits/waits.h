/* Says how the time at a place passed, from the kernel spans beneath it; failing those, from the
 * metrics of its spans.
 *
 * A wait's share is Cov(its time at the place, the place's time) / Var(the place's time), over the
 * requests whose states there are known. So work that every request does counts for nothing. */
#pragma once

#include "analysis/edges/cohort.h"
#include "result/wait_summary.h"

/* A site's own time; or, with a context, all that lies within that. */
struct locus {
	uint32_t site, context;
};

/* `place_ns` is each member's time there. `by_mean` takes shares of that, not of its variance. */
struct wait_summary waits_summarize(const struct cohort *cohort, struct locus locus,
                                    const double *place_ns, bool by_mean);
