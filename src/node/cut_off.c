#include "node/cut_off.h"

#include "base/units.h"

static bool is_unfinished(const struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (trace->spans[i].flags & SPAN_UNFINISHED)
			return true;
	}
	return false;
}

void cut_off_mark(struct trace_set *set, int64_t stopped_ns)
{
	vec_for_each(trace, &set->traces) {
		if (!is_unfinished(trace))
			continue;
		struct attributes *attributes = &trace->spans[0].attributes;
		struct attribute *items =
			ARENA_NEW(&set->arena, struct attribute, attributes->count + 1);
		for (uint32_t i = 0; i < attributes->count; i++)
			items[i] = attributes->items[i];
		int64_t age_ns = MAX(stopped_ns - trace->spans[0].start_ns, 0);
		items[attributes->count++] = attribute_int(CUT_OFF_KEY, age_ns / NS_PER_US);
		attributes->items = items;
	}
}
