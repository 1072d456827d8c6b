/* The clock for intervals and deadlines. */
#pragma once

#include <time.h>

#include "base/units.h"

static inline int64_t monotonic_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t unix_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t thread_cpu_ns(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static inline void sleep_ns(int64_t ns)
{
	struct timespec duration = { ns / NS_PER_S, ns % NS_PER_S };
	nanosleep(&duration, NULL);
}
