#include "stats/exceedances.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "stats/significance.h"

#define EXACT_HITS_MAX 512
#define EXACT_Z_MIN 1.0

/* Sets the chance of each number of hits in a, up to all of the stratum's. */
static void hypergeometric(struct exceedances stratum, double *chances)
{
	size_t hits = stratum.a.hits + stratum.b.hits;
	for (size_t in_a = 0; in_a <= hits; in_a++) {
		struct proportion a = { in_a, stratum.a.total };
		struct proportion b = { hits - in_a, stratum.b.total };
		bool is_possible = a.hits <= a.total && b.hits <= b.total;
		chances[in_a] = is_possible ? hypergeometric_chance(a, b) : 0;
	}
}

static double exact_p_value(const struct exceedances *strata, size_t count)
{
	double sums[EXACT_HITS_MAX + 1] = { 1 }; /* the distribution over the strata so far */
	double chances[EXACT_HITS_MAX + 1] = { 0 };
	size_t most = 0;
	size_t observed = 0;
	for (size_t i = 0; i < count; i++) {
		size_t hits = strata[i].a.hits + strata[i].b.hits;
		if (!hits)
			continue;
		hypergeometric(strata[i], chances);
		observed += strata[i].a.hits;
		most += hits;
		for (size_t sum = most + 1; sum-- > 0;) {
			double chance = 0;
			for (size_t here = 0; here <= MIN(hits, sum); here++)
				chance += chances[here] * sums[sum - here];
			sums[sum] = chance;
		}
	}
	double p = 0;
	for (size_t sum = observed; sum <= most; sum++)
		p += sums[sum];
	return p;
}

double exceedances_p_value(const struct exceedances *strata, size_t count)
{
	struct stratified_rates rates = { 0 };
	size_t all_hits = 0;
	for (size_t i = 0; i < count; i++) {
		stratified_rates_add(&rates, strata[i].a, strata[i].b);
		all_hits += strata[i].a.hits + strata[i].b.hits;
	}
	if (rates.variance <= 0)
		return 1;
	double z = (rates.excess - 0.5) / sqrt(rates.variance);
	bool is_exact = z >= EXACT_Z_MIN && all_hits <= EXACT_HITS_MAX;
	return fmax(is_exact ? exact_p_value(strata, count) : normal_tail(z), DBL_MIN);
}
