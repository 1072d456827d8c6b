#include "assemble/kernel/span_metrics.h"

#include "base/units.h"

#define KNOWN_PART_MIN 0.99

static const unsigned source_of[METRIC_COUNT] = {
	[METRIC_CPU_US] = SOURCE_SCHEDULING,       [METRIC_RUNQUEUE_US] = SOURCE_SCHEDULING,
	[METRIC_PAGE_FAULTS] = SOURCE_PAGE_FAULTS, [METRIC_MEMORY_GROWTH] = SOURCE_PAGE_FAULTS,
	[METRIC_BYTES_READ] = SOURCE_SYSTEM_CALLS, [METRIC_BYTES_WRITTEN] = SOURCE_SYSTEM_CALLS,
};

/* Returns the sources that it had throughout. */
static unsigned measure(const struct timeline *thread, struct period period, int64_t *values)
{
	unsigned sources = ~0U;
	int64_t known_ns = 0;
	int64_t running_ns = 0;
	int64_t runnable_ns = 0;
	timeline_for_each_stretch(each, thread, period) {
		int64_t ns = period_ns(period_within(each->period, period));
		known_ns += ns;
		running_ns += each->is_running ? ns : 0;
		runnable_ns += each->wait == WAIT_RUNQUEUE || each->wait == WAIT_THROTTLED ? ns : 0;
		sources &= each->sources;
	}
	if (!known_ns || (double)known_ns < KNOWN_PART_MIN * (double)period_ns(period))
		return 0;
	values[METRIC_CPU_US] = (running_ns + NS_PER_US / 2) / NS_PER_US;
	values[METRIC_RUNQUEUE_US] = (runnable_ns + NS_PER_US / 2) / NS_PER_US;
	timeline_for_each_mark(mark, thread, period) {
		if (mark->kind == MARK_METRIC)
			values[mark->metric] += mark->amount;
	}
	return sources;
}

void span_metrics_add(struct span *span, const struct timeline *thread, struct arena *arena)
{
	int64_t values[METRIC_COUNT] = { 0 };
	unsigned sources = measure(thread, (struct period){ span->start_ns, span->end_ns }, values);
	if (!sources)
		return;
	uint32_t count = span->attributes.count;
	struct attribute *items = ARENA_NEW(arena, struct attribute, count + METRIC_COUNT);
	if (count)
		memcpy(items, span->attributes.items, count * sizeof(*items));
	for (enum span_metric metric = 0; metric < METRIC_COUNT; metric++) {
		if ((sources & source_of[metric]) &&
		    !attributes_find(span->attributes, metric_key(metric)))
			items[count++] = attribute_int(metric_key(metric), values[metric]);
	}
	span->attributes = (struct attributes){ items, count };
}
