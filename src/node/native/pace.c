#include "node/native/pace.h"

#include <math.h>

#include "base/units.h"

#define MEMORY_S 1.0
#define SECONDS_MIN 0.1

static void count_requests(struct pace *pace, const struct observation *observation)
{
	double seconds = pace->now_ns ? (double)(observation->now_ns - pace->now_ns) / NS_PER_S : 0;
	pace->now_ns = observation->now_ns;
	vec_for_each(type, &pace->types) {
		type->requests *= exp(-seconds / MEMORY_S);
		type->seconds = type->seconds * exp(-seconds / MEMORY_S) + seconds;
	}
	for (size_t i = 0; i < observation->trace_count; i++) {
		const struct span *root = observation->traces[i].spans;
		struct paced_type fresh = { root->resource->service, root->name,
			                    .seconds = seconds };
		uint32_t index = map_get_or_add(&pace->index, fresh.service->hash, fresh.name->hash,
		                                pace->types.count);
		if (index >= pace->types.count)
			vec_push(&pace->types, fresh);
		pace->types.items[index].requests += observation->traces[i].weight;
	}
}

static double rate_of(const struct paced_type *type)
{
	return type->requests / fmax(type->seconds, SECONDS_MIN);
}

/* What each type may have, if those below that leave the rest to the others. */
static double fair_share(const struct pace *pace, double total)
{
	double share = total / fmax((double)pace->types.count, 1);
	for (size_t round = 0; round < pace->types.count; round++) {
		double left = total;
		size_t greedy = 0;
		vec_for_each(type, &pace->types) {
			greedy += rate_of(type) > share;
			left -= rate_of(type) > share ? 0 : rate_of(type);
		}
		if (!greedy || left / (double)greedy <= share)
			break;
		share = left / (double)greedy;
	}
	return share;
}

static void set_shift(struct probes *probes, const struct paced_type *type)
{
	uint32_t function = probes_find(probes, type->service, type->name);
	if (function == PROBED_NONE)
		collector_sample_type(probes->collector, type->service, type->name,
		                      type->sample_shift);
	else
		probes->functions.items[function].gate = wire_gate(true, type->sample_shift);
}

void pace_adjust(struct pace *pace, struct probes *probes, const struct observation *observation,
                 double requests_per_s)
{
	if (isinf(requests_per_s))
		return;
	count_requests(pace, observation);
	double share = fmax(fair_share(pace, requests_per_s), 1);
	vec_for_each(type, &pace->types) {
		uint8_t shift =
			(uint8_t)fmin(ceil(log2(fmax(rate_of(type) / share, 1))), SAMPLE_SHIFT_MAX);
		if (shift == type->sample_shift)
			continue;
		type->sample_shift = shift;
		set_shift(probes, type);
	}
}

void pace_free(struct pace *pace)
{
	vec_free(&pace->types);
	map_free(&pace->index);
}
