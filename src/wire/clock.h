/* The clock of the records. It counts ticks; only the node knows how long one is. */
#pragma once

#include <stdint.h>
#include <time.h>

enum wire_clock {
	WIRE_CLOCK_MONOTONIC, /* nanoseconds of CLOCK_MONOTONIC */
	WIRE_CLOCK_TSC,       /* the time-stamp counter of x86-64 */
};

static inline uint64_t wire_ticks(enum wire_clock clock)
{
#ifdef __x86_64__
	if (__builtin_expect(clock == WIRE_CLOCK_TSC, 1))
		return __builtin_ia32_rdtsc();
#else
	(void)clock;
#endif
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
