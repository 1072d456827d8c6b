/* Computation that belongs to the function that asks for it, since it is inlined there. */
#pragma once

#include <time.h>

#include "common.h"

extern double work_rounds_per_us;

void work_calibrate(void);

static inline __attribute__((always_inline)) int64_t thread_cpu_us(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

/* A fixed amount, which takes longer if the thread has to wait for a processor. */
static inline __attribute__((always_inline)) uint64_t work(uint64_t value, int64_t cpu_us)
{
	for (int64_t rounds = cpu_us * work_rounds_per_us; rounds > 0; rounds--)
		value = scramble(value);
	return value;
}
