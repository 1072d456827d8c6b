/* What the users saw of one type of request, measured without Pythia. Any thread may add to it. */
#pragma once

#include <stddef.h>

#define LATENCIES_MAX_MS 10000 /* percentiles stop here */

struct latencies {
	const char *name;
	unsigned sent, answered;
	double sum_ms, sum_of_squares;
	unsigned per_ms[LATENCIES_MAX_MS + 1];
};

void latencies_add(struct latencies *latencies, double ms);
void latencies_print(const struct latencies *types, size_t count);
