#include "trace/wait.h"

static const char *const names[WAIT_KIND_COUNT] = {
	[WAIT_CPU] = "cpu",
	[WAIT_RUNQUEUE] = "runqueue",
	[WAIT_LOCK] = "lock",
	[WAIT_DISK] = "disk",
	[WAIT_NETWORK] = "network",
	[WAIT_SLEEP] = "sleep",
	[WAIT_PAGE_FAULT] = "page_fault",
	[WAIT_THROTTLED] = "throttled",
};

const char *wait_name(enum wait_kind wait)
{
	return names[wait];
}

enum wait_kind wait_named(struct slice name)
{
	for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++) {
		if (slice_is(name, names[wait]))
			return wait;
	}
	return WAIT_UNKNOWN;
}

enum wait_kind span_wait(const struct span *span)
{
	return wait_named(attribute_slice(attributes_find(span->attributes, WAIT_KEY)));
}

const struct symbol *metric_key(enum span_metric metric)
{
	switch (metric) {
	case METRIC_CPU_US:
		return SYMBOL("kernel.cpu_us");
	case METRIC_RUNQUEUE_US:
		return SYMBOL("kernel.runqueue_us");
	case METRIC_PAGE_FAULTS:
		return SYMBOL("kernel.page_faults");
	case METRIC_MEMORY_GROWTH:
		return SYMBOL("kernel.memory_growth");
	case METRIC_BYTES_READ:
		return SYMBOL("kernel.bytes_read");
	default:
		return SYMBOL("kernel.bytes_written");
	}
}

enum span_metric metric_of(const struct symbol *key)
{
	enum span_metric metric = 0;
	while (metric < METRIC_COUNT && metric_key(metric) != key)
		metric++;
	return metric;
}
