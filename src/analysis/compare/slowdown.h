/* Whether a time is longer on one side, surely and by how much. It is tested over all strata
 * together, which gives power to a few requests of mixed types, and in each large one by itself,
 * where the others cannot dilute it. */
#pragma once

#include "analysis/compare/sizing.h"
#include "result/finding.h"

struct slowdown {
	bool is_real;   /* if not, nothing else is set */
	bool is_pooled; /* the size is of several strata */
	struct size size;
	size_t counts[SIDE_COUNT];
	double p_value; /* corrected, so as to be held against STUDY_ALPHA */
	uint32_t other_strata[FINDING_OTHER_GROUPS_MAX]; /* in which it matters too */
	size_t other_stratum_count;
};

/* How sure it must be that one side is the slower. */
struct burden {
	double alpha;
	bool is_vouched; /* by a wider test */
};

#define FULL_BURDENS ((const struct burden[]){ { .alpha = STUDY_ALPHA }, { .alpha = STUDY_ALPHA } })

/* Sets, for each side, how much slower it is than the other, if that is sure at its level. In a
 * circular study, no test is asked for: whatever is longer is real. */
void slowdowns_find(const struct study *study, const visit_list *visits,
                    const struct burden burdens[SIDE_COUNT], struct slowdown out[SIDE_COUNT]);

/* Whether it is real, and costs the requests that it hits at least the study's least change. */
bool slowdown_matters(const struct study *study, const struct slowdown *slowdown);
