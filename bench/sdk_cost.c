/* What the SDK costs a traced program, beside the floor for each operation, in one run.
 *
 * The program starts itself under the live plane, which drains the rings and assembles the spans as
 * `pythia run` does. The traced copy times short bursts of each operation in turn. The best burst
 * is the code's own cost, and is held against the target; the median adds what else the machine was
 * doing. The run fails unless every span that it timed arrives. */
#include <pythia/pythia.h>
#include <stdio.h>
#include <unistd.h>

#include "node/live_plane.h"
#include "node/timebase.h"

#define ROUNDS 200
#define RECORDED_PER_BURST 1000
#define IDLE_PER_BURST 100000
#define WARM_UP 100 /* untimed, since caches and predictors are cold after the pause */
#define PAUSE_US 10000

/* Stands for the program's own work: nothing may be kept in a register across it. */
#define WORK() __asm__ volatile("" ::: "memory")

/* For operations so short that the loop's own jump would hide them. */
#define UNROLLED _Pragma("GCC unroll 8")

static enum wire_clock record_clock;
static uint64_t stamps[2 * RECORDED_PER_BURST];

static void empty_loop(int count)
{
	UNROLLED
	for (int i = 0; i < count; i++)
		WORK();
}

static void span_off(int count)
{
	UNROLLED
	for (int i = 0; i < count; i++) {
		PYTHIA_SPAN(span, "off");
		WORK();
	}
}

static void event_off(int count)
{
	UNROLLED
	for (int i = 0; i < count; i++) {
		PYTHIA_EVENT(event, "off");
		WORK();
	}
}

static void variable_off(int count)
{
	PYTHIA_SKELETON(span, "holder");
	UNROLLED
	for (int i = 0; i < count; i++) {
		PYTHIA_INT(&span, "off", i);
		WORK();
	}
}

/* On for one request in 65,536, so hardly ever for this one. */
static void span_unsampled(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_SPAN(span, "rare");
		WORK();
	}
}

static void two_stamps(int count)
{
	for (int i = 0; i < count; i++) {
		stamps[2 * i] = wire_ticks(record_clock);
		__asm__ volatile("" : : "r"(stamps) : "memory");
		stamps[2 * i + 1] = wire_ticks(record_clock);
	}
}

static void span_on(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_SPAN(span, "on");
		WORK();
	}
}

static void skeleton_span(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_SKELETON(span, "on always");
		WORK();
	}
}

static void variable_on(int count)
{
	PYTHIA_SKELETON(span, "holder");
	for (int i = 0; i < count; i++) {
		PYTHIA_INT(&span, "on", i);
		WORK();
	}
}

static struct operation {
	const char *name;
	void (*run)(int count);
	int count;
	bool is_baseline; /* for those that follow */
	double target_ns; /* 0 if there is none */
	double ns[ROUNDS];
} operations[] = {
	{ "empty loop", empty_loop, IDLE_PER_BURST, .is_baseline = true },
	{ "span, off", span_off, IDLE_PER_BURST, .target_ns = 1 },
	{ "event, off", event_off, IDLE_PER_BURST, .target_ns = 1 },
	{ "variable, off", variable_off, IDLE_PER_BURST, .target_ns = 1 },
	{ "span, request not sampled", span_unsampled, RECORDED_PER_BURST, .target_ns = 0 },
	{ "two clock reads and stores", two_stamps, RECORDED_PER_BURST, .is_baseline = true },
	{ "span, on", span_on, RECORDED_PER_BURST, .target_ns = 40 },
	{ "skeleton span", skeleton_span, RECORDED_PER_BURST, .target_ns = 40 },
	{ "variable, on", variable_on, RECORDED_PER_BURST, .target_ns = 0 },
};

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void print_table(void)
{
	printf("%-28s %8s %10s %17s\n", "per operation, with the loop", "best ns", "median ns",
	       "best to baseline");
	double baseline_ns = 1;
	for (size_t i = 0; i < ARRAY_LEN(operations); i++) {
		struct operation *operation = &operations[i];
		qsort(operation->ns, ROUNDS, sizeof(double), compare_doubles);
		double best_ns = operation->ns[0];
		if (operation->is_baseline)
			baseline_ns = best_ns;
		printf("%-28s %8.2f %10.2f %16.2fx", operation->name, best_ns,
		       operation->ns[ROUNDS / 2], best_ns / baseline_ns);
		if (operation->target_ns)
			printf("   target %g ns: %s", operation->target_ns,
			       best_ns <= operation->target_ns ? "met" : "MISSED");
		putchar('\n');
	}
}

/* Its variable is switched on last. */
static bool is_switched(void)
{
	bool evaluated = false;
	PYTHIA_SKELETON(request, "waiting");
	PYTHIA_BOOL(&request, "ready", evaluated = true);
	return evaluated;
}

static int be_traced(void)
{
	record_clock = timebase_best_clock();
	while (!is_switched())
		usleep(PAUSE_US);

	for (int round = 0; round < ROUNDS; round++) {
		usleep(PAUSE_US);
		PYTHIA_SKELETON(request, "round");
		for (size_t i = 0; i < ARRAY_LEN(operations); i++) {
			struct operation *operation = &operations[i];
			operation->run(WARM_UP);
			int64_t start_ns = monotonic_ns();
			operation->run(operation->count);
			operation->ns[round] =
				(double)(monotonic_ns() - start_ns) / operation->count;
		}
	}
	print_table();
	return 0;
}

static void switch_on(struct plane *plane, const struct observation *seen, const char *name,
                      uint8_t sample_shift)
{
	for (uint32_t i = 0; i < seen->point_count; i++) {
		if (seen->points[i].name == symbol_of(name))
			plane->apply(plane, &(struct point_switch){ i, true, sample_shift }, 1);
	}
}

static size_t count_timed_spans(const struct observation *seen)
{
	size_t count = 0;
	for (const struct trace *trace = seen->traces; trace < seen->traces + seen->trace_count;
	     trace++) {
		for (uint32_t i = 0; i < trace->span_count; i++)
			count += trace->spans[i].name == SYMBOL("on") ||
			         trace->spans[i].name == SYMBOL("on always");
	}
	return count;
}

static int trace_self(void)
{
	char self[4096] = "";
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0) {
		perror("sdk_cost: /proc/self/exe");
		return 1;
	}
	struct live_plane_options options = { .argv = (char *[]){ self, "--traced", NULL } };
	struct live_plane *live;
	struct error err;
	if (live_plane_open(&options, &live, &err)) {
		fprintf(stderr, "sdk_cost: %s\n", err.message);
		return 1;
	}

	struct plane *plane = live_plane_as_plane(live);
	struct observation seen = { 0 };
	size_t arrived = 0, timed = (size_t)2 * ROUNDS * (WARM_UP + RECORDED_PER_BURST);
	while (!seen.last && !plane->observe(plane, &seen, &err)) {
		arrived += count_timed_spans(&seen);
		switch_on(plane, &seen, "rare", SAMPLE_SHIFT_MAX);
		switch_on(plane, &seen, "on", 0);
		switch_on(plane, &seen, "ready", 0);
	}
	printf("%zu of %zu spans arrived, %llu records dropped; the node assumes %.1f ns a span\n",
	       arrived, timed, (unsigned long long)seen.usage.dropped, seen.usage.record_cost_ns);
	bool failed = arrived != timed || seen.usage.dropped || live_plane_exit(live).status;
	live_plane_close(live);
	return failed;
}

int main(int argc, char **argv)
{
	return argc == 2 && strcmp(argv[1], "--traced") == 0 ? be_traced() : trace_self();
}
