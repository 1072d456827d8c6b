/* Whether one of two samples has the larger values, like with like.
 *
 * Observations are compared only within their stratum, and the strata's evidence is added up. So
 * nothing follows from the samples' having more of one stratum and less of another. Each sample is
 * in order of time, and counts for less where neighbours resemble each other. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct observation {
	double value;
	uint32_t stratum;
	uint32_t sample; /* 0 or 1 */
};

/* Every stratum has observations of both samples. */
struct two_samples {
	const struct observation *items;
	size_t count, stratum_count;
};

/* One-sided p-values against the samples' being alike. */
struct side_evidence {
	/* Most values are larger: Hodges and Lehmann's test of aligned ranks. */
	double shift;
	/* More values are very large: the exact test of how many exceed a pooled quantile, after
	 * Cochran, Mantel and Haenszel, and corrected for the quantiles tried. It also suits
	 * counts. */
	double tail;
	/* For logarithms of times: the values are many times larger. Ranks cannot tell that from a
	 * handful, so this is a t test, which takes the noise to be a factor of two at least. */
	double leap;
};

#define EVIDENCE_TEST_COUNT 3

double evidence_p_value(struct side_evidence evidence); /* of all three together */

/* Sets, for each sample, the evidence that it is the larger. */
void two_samples_test(struct two_samples samples, struct side_evidence out[2]);
