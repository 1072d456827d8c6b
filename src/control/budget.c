#include "control/budget.h"

#include "base/units.h"

#define MEMORY_S 5.0     /* rates follow the last few seconds */
#define SECONDS_MIN 0.05 /* before which a rate is not believed */
#define HEADROOM 0.8     /* since load comes in bursts */
/* Sampling more densely restarts the evidence, so it must gain this many doublings. */
#define SHIFT_GAIN_MIN 2
#define PRESSURE_MAX 16

static void count_hit(struct points *points, uint32_t point, double weight)
{
	if (point == POINT_NONE || !points->all.items[point].on)
		return;
	struct point_state *state = &points->all.items[point];
	state->was_hit = true;
	state->hits += ldexp(weight, state->sample_shift);
}

static void count_hits(struct points *points, const struct trace *trace, double weight)
{
	for (const struct span *span = trace->spans; span < trace->spans + trace->span_count;
	     span++) {
		count_hit(points, points_find_source(points, span, NULL), weight);
		for (uint32_t i = 0; i < span->attributes.count; i++)
			count_hit(points,
			          points_find_source(points, span, &span->attributes.items[i]),
			          weight);
	}
}

void meter_read(struct meter *meter, struct points *points, const struct observation *observation)
{
	if (!meter->has_begun)
		meter->start_ns = meter->now_ns = observation->now_ns;
	meter->has_begun = true;
	double seconds = fmax((double)(observation->now_ns - meter->now_ns) / NS_PER_S, 0);
	double fading = exp(-seconds / MEMORY_S);
	vec_for_each(state, &points->all) {
		if (!state->on)
			continue;
		state->was_hit |= state->point.kind == POINT_KERNEL;
		state->hits *= fading;
		state->seconds = state->seconds * fading + seconds;
	}
	meter->requests *= fading;
	for (size_t i = 0; i < observation->trace_count; i++) {
		/* What a live plane has sampled out costs nothing. */
		double weight = observation->period_ns ? observation->traces[i].weight : 1;
		meter->requests += weight;
		count_hits(points, &observation->traces[i], weight);
	}

	const struct plane_usage *usage = &observation->usage;
	double cpu_ns = fmax((double)(usage->process_cpu_ns - meter->usage.process_cpu_ns), 0);
	meter->cpu_seconds = meter->cpu_seconds * fading + cpu_ns / NS_PER_S;
	meter->seconds = meter->seconds * fading + seconds;
	/* A request that lost records is never seen, so its hits cannot raise the rates. */
	meter->drop_pressure = usage->dropped > meter->usage.dropped
	                               ? fmin(meter->drop_pressure + 1, PRESSURE_MAX)
	                               : fmax(meter->drop_pressure - seconds / MEMORY_S, 0);
	meter->usage = *usage;
	meter->now_ns = observation->now_ns;
}

static double seconds_so_far(const struct meter *meter)
{
	return fmax((double)(meter->now_ns - meter->start_ns) / NS_PER_S, SECONDS_MIN);
}

double meter_overhead(const struct meter *meter)
{
	double base_ns =
		fmax((double)meter->usage.process_cpu_ns, seconds_so_far(meter) * NS_PER_S);
	double cost_ns = (double)meter->usage.records * meter->usage.record_cost_ns +
	                 meter->usage.watching_ns + meter->usage.kernel_ns;
	return cost_ns / base_ns;
}

double meter_bytes_per_s(const struct meter *meter)
{
	return (double)meter->usage.records * meter->usage.record_bytes / seconds_so_far(meter);
}

/* A point that has not been on yet is taken to be hit once by every request. */
static double hits_per_s(const struct meter *meter, const struct point_state *state)
{
	if (state->point.kind == POINT_KERNEL)
		return state->point.records_per_s;
	if (state->seconds >= SECONDS_MIN)
		return state->hits / state->seconds;
	return fmax(meter->requests / fmax(meter->seconds, SECONDS_MIN), state->hits / SECONDS_MIN);
}

static double records_per_s_allowed(struct budget budget, const struct meter *meter)
{
	double cores = fmax(meter->cpu_seconds / fmax(meter->seconds, SECONDS_MIN), 1);
	double by_cpu = budget.cpu_share * cores * NS_PER_S / fmax(meter->usage.record_cost_ns, 1);
	return HEADROOM * fmin(by_cpu, budget.bytes_per_s / fmax(meter->usage.record_bytes, 1));
}

struct allotment {
	const struct meter *meter;
	const struct points *points;
	double *parts; /* per point, of the requests that it is to record */
	double left;   /* records per second */
};

static double cost_of(const struct allotment *allotment, const point_set *set, unsigned shift)
{
	double cost = 0;
	vec_for_each(point, set) {
		double more = fmax(ldexp(1, -(int)shift) - allotment->parts[*point], 0);
		cost += more * hits_per_s(allotment->meter, &allotment->points->all.items[*point]);
	}
	return cost;
}

static void settle(struct allotment *allotment, struct claim *claim)
{
	unsigned shift = claim->points->count ? (unsigned)allotment->meter->drop_pressure : 0;
	while (shift <= SAMPLE_SHIFT_MAX &&
	       cost_of(allotment, claim->points, shift) > fmax(allotment->left, 0))
		shift++;
	if (claim->granted && claim->points->count && shift < claim->sample_shift &&
	    shift + SHIFT_GAIN_MIN > claim->sample_shift)
		shift = claim->sample_shift;

	claim->granted =
		shift <= SAMPLE_SHIFT_MAX && (allotment->left > 0 || !claim->points->count);
	claim->sample_shift = claim->granted ? shift : 0;
	if (!claim->granted)
		return;
	allotment->left -= cost_of(allotment, claim->points, shift);
	vec_for_each(point, claim->points)
		allotment->parts[*point] = fmax(allotment->parts[*point], ldexp(1, -(int)shift));
}

void budget_allot(struct budget budget, const struct meter *meter, struct points *points,
                  struct claim *const *claims, size_t claim_count, switch_list *switches)
{
	struct allotment allotment = {
		.meter = meter,
		.points = points,
		.parts = NEW(double, points->all.count),
		.left = records_per_s_allowed(budget, meter),
	};
	for (size_t i = 0; i < points->all.count; i++) {
		const struct point_state *state = &points->all.items[i];
		allotment.parts[i] = state->fixed;
		allotment.left -=
			state->fixed ? state->hits / fmax(state->seconds, SECONDS_MIN) : 0;
	}
	for (size_t i = 0; i < claim_count; i++)
		settle(&allotment, claims[i]);

	for (uint32_t i = 0; i < points->all.count; i++) {
		struct point_state *state = &points->all.items[i];
		bool on = allotment.parts[i] > 0;
		struct point_switch change = { i, on, on ? -ilogb(allotment.parts[i]) : 0 };
		if (change.on != state->on || change.sample_shift != state->sample_shift)
			vec_push(switches, change);
		state->on = change.on;
		state->sample_shift = change.sample_shift;
	}
	free(allotment.parts);
}
