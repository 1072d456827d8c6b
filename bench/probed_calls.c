/* The subject of probe_cost.py: a program that knows nothing of tracers, and times its own calls.
 *
 * Bursts are short, so that one fits in a tracer's buffer, and far enough apart for that to be
 * emptied. It prints a line of JSON for each round: the nanoseconds per operation. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BURST 1000
#define WARM_UP 100 /* untimed, since caches and predictors are cold after the pause */
#define PAUSE_US 10000

/* Exported, so that each stays a function of its own, under its own name. */
#define OUT_OF_LINE __attribute__((noinline))
OUT_OF_LINE long callee(long number);
OUT_OF_LINE void make_calls(int count);
OUT_OF_LINE double request(void);

static volatile uint64_t sink;

/* Just long enough for every tracer to patch its entry. */
long callee(long number)
{
	return number * 1000 + (number >> 3);
}

void make_calls(int count)
{
	for (int i = 0; i < count; i++)
		sink = callee(i);
}

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static uint64_t ticks(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return now_ns();
#endif
}

static void read_clock_twice(int count)
{
	for (int i = 0; i < count; i++) {
		sink = ticks();
		sink = ticks();
	}
}

static double time_burst(void (*run)(int count))
{
	run(WARM_UP);
	uint64_t start_ns = now_ns();
	run(BURST);
	return (double)(now_ns() - start_ns) / BURST;
}

double request(void)
{
	return time_burst(make_calls);
}

int main(int argc, char **argv)
{
	long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	if (rounds <= 0) {
		fputs("usage: probed_calls ROUNDS\n", stderr);
		return 2;
	}
	while (rounds--) {
		usleep(PAUSE_US);
		double inside_ns = request();
		double outside_ns = time_burst(make_calls);
		double clock_ns = time_burst(read_clock_twice);
		printf("{\"calls\": %d, \"inside\": %.3f, \"outside\": %.3f, \"clock\": %.3f}\n",
		       WARM_UP + BURST, inside_ns, outside_ns, clock_ns);
	}
	return 0;
}
