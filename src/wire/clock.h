/* The clock of the records. It counts ticks; only the node knows how long one is. */
#pragma once

#include <stdint.h>
#include <time.h>

enum wire_clock {
	WIRE_CLOCK_MONOTONIC, /* nanoseconds of CLOCK_MONOTONIC */
	WIRE_CLOCK_TSC,       /* the time-stamp counter of x86-64 */
};

/* Out of line, so that callers on the TSC need no stack frame for it. */
__attribute__((noinline, unused)) static uint64_t wire_monotonic_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline uint64_t wire_ticks(enum wire_clock clock __attribute__((unused)))
{
#ifdef __x86_64__
	if (__builtin_expect(clock == WIRE_CLOCK_TSC, 1))
		return __builtin_ia32_rdtsc();
#endif
	return wire_monotonic_ns();
}
