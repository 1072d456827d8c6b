/* What the SDK costs a traced program, beside the floor for each operation, in one run.
 *
 * The program starts itself under the live plane, which drains the rings and assembles the spans as
 * `pythia run` does. The run fails unless every span that it timed arrives. */
#include <pythia/pythia.h>
#include <stdio.h>
#include <unistd.h>

#include "bursts.h"
#include "node/timebase.h"

#define RECORDED_PER_BURST 1000
#define IDLE_PER_BURST 100000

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

static struct operation operations[] = {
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
	bursts_time(operations, ARRAY_LEN(operations));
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
	struct live_plane *live = bursts_start_copy((struct live_plane_options){ 0 });
	struct error err;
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
	return bursts_is_traced_copy(argc, argv) ? be_traced() : trace_self();
}
