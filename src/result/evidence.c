#include "result/evidence.h"

#include <math.h>

#define RANGE_MIN 0.1 /* so that even equal latencies have an axis */

static double lowest_ns(const struct evidence *evidence)
{
	return fmax(evidence->latency.min_ns, 1);
}

static double bin_width(const struct evidence *evidence)
{
	double range = log(fmax(evidence->latency.max_ns, 1) / lowest_ns(evidence));
	return fmax(range, RANGE_MIN) / EVIDENCE_BINS;
}

double evidence_bin_start_ns(const struct evidence *evidence, size_t bin)
{
	return lowest_ns(evidence) * exp(bin_width(evidence) * (double)bin);
}

size_t evidence_bin_of(const struct evidence *evidence, double latency_ns)
{
	double position = log(fmax(latency_ns / lowest_ns(evidence), 1)) / bin_width(evidence);
	return MIN((size_t)position, EVIDENCE_BINS - 1);
}

void evidence_free(struct evidence *evidence)
{
	vec_for_each(variable, &evidence->variables) {
		vec_free(&variable->categories);
		vec_free(&variable->parts);
		free(variable->values);
	}
	vec_free(&evidence->variables);
	vec_free(&evidence->steps);
	vec_free(&evidence->sample);
}
