#include "node/timebase.h"

#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "trace/span.h"

#define CALIBRATION_US 2000
#define STEER_INTERVAL_NS NS_PER_S
#define SLEW_MAX 0.001 /* the most by which steering stretches a duration */
#define JUMP_NS (100 * NS_PER_MS)

enum wire_clock timebase_best_clock(void)
{
	char source[16] = "";
#ifdef __x86_64__
	FILE *file =
		fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
	if (file && !fgets(source, sizeof(source), file))
		source[0] = '\0';
	if (file)
		fclose(file);
#endif
	return strcmp(source, "tsc\n") == 0 ? WIRE_CLOCK_TSC : WIRE_CLOCK_MONOTONIC;
}

/* The tightest of a few tries, since the thread can be interrupted between the two clocks. */
static struct clock_reading read_clocks(const struct timebase *base)
{
	struct clock_reading best = { 0 };
	uint64_t best_width = UINT64_MAX;
	for (int attempt = 0; attempt < 8; attempt++) {
		uint64_t before = wire_ticks(base->clock);
		int64_t ns = base->epoch_ns + monotonic_ns();
		uint64_t width = wire_ticks(base->clock) - before;
		if (width < best_width) {
			best = (struct clock_reading){ before + width / 2, ns };
			best_width = width;
		}
	}
	return best;
}

static double rate_between(struct clock_reading from, struct clock_reading to)
{
	return (double)(to.ns - from.ns) / (double)(to.ticks - from.ticks);
}

void timebase_start(struct timebase *base, struct clock_reading first, struct clock_reading second)
{
	base->measured = second;
	base->line = base->former = (struct timebase_line){ second, rate_between(first, second) };
}

void timebase_steer(struct timebase *base, struct clock_reading now)
{
	int64_t mapped_ns = timebase_ns(base, now.ticks);
	int64_t error_ns = now.ns - mapped_ns;
	if (llabs(error_ns) > JUMP_NS || now.ticks <= base->measured.ticks) {
		base->line.start = now;
		base->former = base->line;
	} else {
		double slew = MAX(-SLEW_MAX, MIN((double)error_ns / STEER_INTERVAL_NS, SLEW_MAX));
		base->former = base->line;
		base->line.start = (struct clock_reading){ now.ticks, mapped_ns };
		base->line.ns_per_tick = rate_between(base->measured, now) * (1 + slew);
	}
	base->measured = now;
}

void timebase_open(struct timebase *base, enum wire_clock clock)
{
	base->clock = clock;
	base->epoch_ns = unix_ns() - monotonic_ns();

	struct clock_reading first = read_clocks(base);
	while (usleep(CALIBRATION_US) != 0)
		continue;
	timebase_start(base, first, read_clocks(base));
}

void timebase_maintain(struct timebase *base)
{
	if (base->epoch_ns + monotonic_ns() - base->measured.ns >= STEER_INTERVAL_NS)
		timebase_steer(base, read_clocks(base));
}

int64_t timebase_ns(const struct timebase *base, uint64_t ticks)
{
	const struct timebase_line *line =
		ticks >= base->line.start.ticks ? &base->line : &base->former;
	double offset_ns = (double)(int64_t)(ticks - line->start.ticks) * line->ns_per_tick;
	offset_ns = MAX(-(double)TIME_MAX_NS, MIN(offset_ns, (double)TIME_MAX_NS));
	int64_t ns = line->start.ns + (int64_t)offset_ns;
	return MAX(0, MIN(ns, TIME_MAX_NS));
}

int64_t timebase_now_ns(const struct timebase *base)
{
	return timebase_ns(base, wire_ticks(base->clock));
}
