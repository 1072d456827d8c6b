#include "assemble/readings.h"

#include "base/units.h"
#include "trace/wait.h"

struct sums {
	int64_t wall_ns, cpu_ns;
	int64_t page_faults, sleeps, blocks_read, blocks_written;
	bool has_stretch, has_gap, has_blocks;
};

static void add_stretch(struct sums *sums, const struct event *from, const struct event *to)
{
	int64_t wall_ns = to->time_ns - from->time_ns;
	uint64_t cpu_ns = to->totals.cpu_ns - from->totals.cpu_ns;
	if (wall_ns < 0 || wall_ns > TIME_MAX_NS - sums->wall_ns ||
	    cpu_ns > (uint64_t)(TIME_MAX_NS - sums->cpu_ns)) {
		sums->has_gap = true;
		return;
	}
	sums->wall_ns += MAX(wall_ns - to->cost_ns, 0); /* the times lie outside the readings */
	sums->cpu_ns += (int64_t)cpu_ns;
	sums->page_faults += to->totals.page_faults - from->totals.page_faults;
	sums->sleeps += to->totals.sleeps - from->totals.sleeps;
	sums->blocks_read += to->totals.blocks_read - from->totals.blocks_read;
	sums->blocks_written += to->totals.blocks_written - from->totals.blocks_written;
	sums->has_stretch = true;
	sums->has_blocks = to->flags & READING_HAS_BLOCKS;
}

/* `latest` has the index of each thread's last reading for each span. */
static void add_reading(const struct request *request, const struct event *reading,
                        struct map *latest, struct sums *sums)
{
	uint64_t thread = (uint64_t)reading->process << 32 | reading->thread;
	uint32_t former = map_get(latest, reading->span, thread);
	map_set(latest, reading->span, thread, reading - request->events.items);
	if (reading->flags & READING_IS_MISSED || !reading->thread)
		sums->has_gap = true;
	else if (!(reading->flags & READING_IS_FIRST) && former != MAP_MISSING)
		add_stretch(sums, &request->events.items[former], reading);
}

static int64_t rounded_us(int64_t ns)
{
	return (ns + NS_PER_US / 2) / NS_PER_US;
}

static void add_metric(struct attribute *items, uint32_t *count, enum span_metric metric,
                       int64_t value)
{
	if (!attributes_find((struct attributes){ items, *count }, metric_key(metric)))
		items[(*count)++] = attribute_int(metric_key(metric), value);
}

static void add_metrics(struct span *span, const struct sums *sums, struct arena *arena)
{
	uint32_t count = span->attributes.count;
	struct attribute *items = ARENA_NEW(arena, struct attribute, count + METRIC_COUNT);
	for (uint32_t i = 0; i < count; i++)
		items[i] = span->attributes.items[i];

	add_metric(items, &count, METRIC_CPU_US, rounded_us(sums->cpu_ns));
	add_metric(items, &count, METRIC_PAGE_FAULTS, sums->page_faults);
	/* A thread that never went to sleep was waiting for a processor whenever it did not run. */
	if (!sums->sleeps)
		add_metric(items, &count, METRIC_RUNQUEUE_US,
		           rounded_us(MAX(sums->wall_ns - sums->cpu_ns, 0)));
	if (sums->has_blocks) {
		add_metric(items, &count, METRIC_BYTES_READ,
		           sums->blocks_read * READING_BLOCK_BYTES);
		add_metric(items, &count, METRIC_BYTES_WRITTEN,
		           sums->blocks_written * READING_BLOCK_BYTES);
	}
	span->attributes = (struct attributes){ items, count };
}

void readings_apply(const struct request *request, const struct map *by_id,
                    struct span_batch *batch, size_t first)
{
	size_t count = batch->spans.count - first;
	struct sums *sums = NEW(struct sums, count);
	struct map latest = { 0 };
	vec_for_each(event, &request->events) {
		if (event->type != EVENT_READING || !event->span)
			continue;
		uint32_t index = map_get(by_id, event->span, 0);
		struct span *span = &batch->spans.items[index];
		/* A request ends with its last reply, and its thread may stay on. */
		if (event->time_ns > span->end_ns)
			continue;
		span->probe_cost_ns += event->cost_ns;
		add_reading(request, event, &latest, &sums[index - first]);
	}
	for (size_t i = 0; i < count; i++) {
		struct span *span = &batch->spans.items[first + i];
		if (sums[i].has_stretch && !sums[i].has_gap && !(span->flags & SPAN_UNFINISHED))
			add_metrics(span, &sums[i], &batch->arena);
	}
	map_free(&latest);
	free(sums);
}
