/* Decides whether one cohort has a problem, and whose it is.
 *
 * All latency varies, so a high coefficient of variation only opens the case. A variance finding
 * also needs a place that holds a fair share of it, and something that sets that place apart from
 * ordinary noise: a second mode or a far tail, a variable that explains it, or a spread well beyond
 * that of the other places. docs/methods.md gives the thresholds and their reasons. */
#pragma once

#include "analysis/edges/cohort.h"
#include "result/report.h"

/* All requests of the system, of which a cohort is a part. */
struct population {
	double weight, mean_ns, median_ns;
	double tail_ns; /* the 90th percentile */
};

struct population population_of(struct sample latency);

struct standards {
	struct thresholds thresholds;
	struct population population;
	double alpha;
};

struct judgement {
	finding_list findings; /* with no group named yet */
	uint8_t *bins;         /* each member's bin in the first finding; or NULL */
	bool undecided;        /* it seems to vary, but there are too few requests to be sure */
};

struct judgement judge_variance(const struct cohort *cohort, const struct standards *standards);
/* Whether its mean lies in the tail of all requests, and if so where the time goes. */
struct judgement judge_slowness(const struct cohort *cohort, const struct standards *standards);
void judgement_free(struct judgement *judgement);
