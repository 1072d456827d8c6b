/* Variance that no site holds much of. A pause of a whole process strikes now one call and now
 * another, so the place to name is the innermost call that encloses most of them. */
#pragma once

#include "analysis/variance/suspects.h"

struct spread {
	struct suspect suspect; /* its times are those of the call, with all that it calls */
	uint32_t edge;          /* one of the call's own */
};

/* The cohort must vary. Free the suspect with suspect_free(). */
struct spread spread_find(const struct cohort *cohort);
