/* Fisher's exact test, over several strata at once. */
#pragma once

#include "stats/exact.h"

/* One stratum's two samples, neither of them empty. */
struct exceedances {
	struct proportion a, b;
};

/* The chance of at least as many hits in all the a's, were each stratum's hits dealt out at random.
 * It is exact where that matters: where it is small, and the hits are no more than a few hundred.
 * It is never 0. */
double exceedances_p_value(const struct exceedances *strata, size_t count);
