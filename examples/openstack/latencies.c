#include "latencies.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void latencies_add(struct latencies *latencies, double ms)
{
	pthread_mutex_lock(&lock);
	latencies->answered++;
	latencies->sum_ms += ms;
	latencies->sum_of_squares += ms * ms;
	latencies->per_ms[lround(fmin(ms, LATENCIES_MAX_MS))]++;
	pthread_mutex_unlock(&lock);
}

static unsigned percentile_ms(const struct latencies *latencies, double percent)
{
	unsigned ms = 0;
	for (unsigned seen = latencies->per_ms[0]; seen < latencies->answered * percent / 100;)
		seen += latencies->per_ms[++ms];
	return ms;
}

static void print_row(const struct latencies *type)
{
	printf("%-18s %6u %8u", type->name, type->sent, type->answered);
	if (type->answered) {
		double mean_ms = type->sum_ms / type->answered;
		double variance = type->sum_of_squares / type->answered - mean_ms * mean_ms;
		printf(" %7.1f %5.2f %6u %6u %6u", mean_ms, sqrt(fmax(variance, 0)) / mean_ms,
		       percentile_ms(type, 50), percentile_ms(type, 75), percentile_ms(type, 99));
	}
	putchar('\n');
}

void latencies_print(const struct latencies *types, size_t count)
{
	puts("request              sent answered mean_ms   cov p50_ms p75_ms p99_ms");
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < count; i++)
		print_row(&types[i]);
	pthread_mutex_unlock(&lock);
}
