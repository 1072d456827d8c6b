#include "node/collector.h"

#include <pthread.h>
#include <unistd.h>

#include "assemble/entries.h"
#include "base/workers.h"
#include "node/intake.h"

/* The pause between rounds shrinks as rings fill. At its longest, a thread can record a span every
 * microsecond without filling its ring. */
#define PAUSE_MIN_US 100
#define PAUSE_MAX_US 4000
#define PAUSE_UNRECORDED_US 25000 /* under queries alone, rings only say whose they are */

struct collector {
	pthread_t drainer;
	bool is_draining; /* the thread runs */

	pthread_mutex_t lock; /* guards the next two */
	bool should_stop;
	struct intake intake;

	/* What the last observation points to. */
	struct trace_set traces;
	VEC(struct point) points;
	int64_t switched_ns;
};

static struct intake *lock(struct collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	return &collector->intake;
}

static void unlock(struct collector *collector)
{
	pthread_mutex_unlock(&collector->lock);
}

static void *drain(void *context)
{
	struct collector *collector = context;
	for (unsigned pause_us = PAUSE_MAX_US;; usleep(pause_us)) {
		struct intake *intake = lock(collector);
		bool should_stop = collector->should_stop;
		size_t fullest = should_stop ? 0 : intake_round(intake);
		unlock(collector);
		if (should_stop)
			return NULL;

		bool is_unrecorded = wire_load(&intake->region.shared->is_only_queried);
		if (fullest > WIRE_RING_BYTES / 8)
			pause_us = MAX(pause_us / 4, PAUSE_MIN_US);
		else if (fullest < WIRE_RING_BYTES / 32)
			pause_us = MIN(pause_us + pause_us / 4,
			               is_unrecorded ? PAUSE_UNRECORDED_US : PAUSE_MAX_US);
	}
}

static void stop_draining(struct collector *collector)
{
	if (!collector->is_draining)
		return;
	lock(collector);
	collector->should_stop = true;
	unlock(collector);
	pthread_join(collector->drainer, NULL);
	collector->is_draining = false;
}

int collector_open(enum wire_clock clock, struct collector **out, struct error *err)
{
	struct collector *collector = NEW(struct collector, 1);
	pthread_mutex_init(&collector->lock, NULL);
	int rc = intake_open(&collector->intake, clock, err);
	if (!rc) {
		collector->switched_ns = timebase_now_ns(&collector->intake.timebase);
		rc = workers_start_quiet(&collector->drainer, drain, collector, err);
		collector->is_draining = !rc;
	}
	if (rc) {
		collector_close(collector);
		return rc;
	}
	*out = collector;
	return 0;
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	stop_draining(collector);
	intake_close(&collector->intake);
	trace_set_free(&collector->traces);
	vec_free(&collector->points);
	pthread_mutex_destroy(&collector->lock);
	free(collector);
}

const struct region *collector_region(const struct collector *collector)
{
	return &collector->intake.region;
}

static struct plane_usage usage_of(const struct intake *intake)
{
	return (struct plane_usage){
		.record_cost_ns = intake->span_cost_ns,
		.record_bytes = sizeof(struct wire_record) + WIRE_SHORT_RECORD,
		.records = intake->records +
		           (uint64_t)(intake->measuring.cost_ns / intake->span_cost_ns),
		.dropped = wire_load(&intake->region.shared->dropped),
		.process_cpu_ns = intake->roster.cpu_ns,
	};
}

void collector_list_points(struct collector *collector, struct observation *out)
{
	struct catalog *catalog = &lock(collector)->catalog;
	catalog_refresh(catalog);
	collector->points.count = 0;
	vec_for_each(point, &catalog->points)
		vec_push(&collector->points, *point);
	unlock(collector);
	out->points = collector->points.items;
	out->point_count = collector->points.count;
}

/* Takes what the drainer goes on changing. The slow part, assembly, needs no lock. */
static void take_requests(struct collector *collector, struct observation *out)
{
	struct intake *intake = lock(collector);
	out->settled_ns = assembler_take(intake->assembler, &collector->traces);
	out->now_ns = timebase_now_ns(&intake->timebase);
	out->usage = usage_of(intake);
	unlock(collector);
}

/* Reading a process's filters takes a while, and the rings cannot wait for that. */
static void answer_pleas(struct collector *collector)
{
	struct intake *intake = lock(collector);
	plea_list pleas = measuring_list_pleas(&intake->measuring, &intake->roster);
	unlock(collector);
	vec_for_each(plea, &pleas)
		measuring_answer(&intake->measuring, intake->region.shared, *plea);
	vec_free(&pleas);
}

void collector_observe(struct collector *collector, bool last, struct observation *out)
{
	trace_set_free(&collector->traces);
	if (last) {
		stop_draining(collector);
		intake_finish(&collector->intake);
	} else {
		answer_pleas(collector);
	}

	*out = (struct observation){ .switched_ns = collector->switched_ns, .last = last };
	take_requests(collector, out);
	collector_list_points(collector, out);

	entries_assemble(&collector->traces);
	vec_for_each(trace, &collector->traces.traces) {
		struct trace_id id = trace->spans[0].trace;
		trace->sample_depth = wire_sample_depth((struct wire_trace){ id.high, id.low });
	}
	out->traces = collector->traces.traces.items;
	out->trace_count = collector->traces.traces.count;
}

void collector_apply(struct collector *collector, const struct point_switch *switches, size_t count)
{
	if (!count)
		return;
	struct intake *intake = lock(collector);
	for (size_t i = 0; i < count; i++)
		catalog_switch(&intake->catalog, switches[i]);
	/* Reading the TSC does not wait for earlier stores; a microsecond covers that. */
	collector->switched_ns = timebase_now_ns(&intake->timebase) + NS_PER_US;
	unlock(collector);
}

void collector_measure_threads(struct collector *collector, bool on, uint8_t sample_shift)
{
	struct intake *intake = lock(collector);
	measuring_switch(&intake->measuring, intake->region.shared, on, sample_shift);
	unlock(collector);
}

double collector_measuring_records(struct collector *collector)
{
	const struct intake *intake = lock(collector);
	double records = intake->measuring.unsampled_cost_ns / intake->span_cost_ns;
	unlock(collector);
	return records;
}

void collector_warn(struct collector *collector, bool saw_sockets, struct warnings *warnings)
{
	intake_warn(lock(collector), saw_sockets, warnings);
	unlock(collector);
}

uint32_t collector_find_point(struct collector *collector, enum point_kind kind,
                              const struct symbol *service, const struct symbol *name)
{
	uint32_t index = catalog_index(&lock(collector)->catalog, kind, service, name);
	unlock(collector);
	return index;
}

uint32_t collector_add_point(struct collector *collector, struct point point)
{
	uint32_t index = catalog_add(&lock(collector)->catalog, point);
	unlock(collector);
	return index;
}

void collector_withdraw_point(struct collector *collector, uint32_t point)
{
	lock(collector)->catalog.points.items[point].is_withdrawn = true;
	unlock(collector);
}

void collector_price_point(struct collector *collector, uint32_t point, double records_per_s)
{
	lock(collector)->catalog.points.items[point].records_per_s = records_per_s;
	unlock(collector);
}

struct trace_set *collector_traces(struct collector *collector)
{
	return &collector->traces;
}

int64_t collector_epoch_ns(const struct collector *collector)
{
	return collector->intake.timebase.epoch_ns;
}

pid_list collector_list_processes(struct collector *collector)
{
	const struct roster *roster = &lock(collector)->roster;
	pid_list pids = { 0 };
	for (size_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		if (roster->members[slot].is_located)
			vec_push(&pids, roster->members[slot].pid);
	}
	unlock(collector);
	return pids;
}

void collector_name_probe(struct collector *collector, uint16_t number, const struct symbol *name)
{
	lock(collector)->catalog.probe_names[number] = name;
	unlock(collector);
}

void collector_sample_type(struct collector *collector, const struct symbol *service,
                           const struct symbol *name, uint8_t sample_shift)
{
	struct catalog *catalog = &lock(collector)->catalog;
	catalog_sample_type(catalog, catalog_index(catalog, POINT_SPAN, service, name),
	                    sample_shift);
	unlock(collector);
}

const struct symbol *collector_service_of(struct collector *collector, uint32_t slot)
{
	struct region *region = &lock(collector)->region;
	uint8_t service = wire_load(&region->shared->processes[slot].service);
	const struct symbol *name =
		region_name(region, wire_load(&region->shared->service_names[service]));
	unlock(collector);
	return name;
}

const struct symbol *collector_point_name(struct collector *collector, uint32_t slot,
                                          uint16_t number)
{
	struct intake *intake = lock(collector);
	uint8_t service = wire_load(&intake->region.shared->processes[slot].service);
	const struct point *point = catalog_service(&intake->catalog, service)
	                                    ? catalog_find(&intake->catalog, service, number)
	                                    : NULL;
	const struct symbol *name = point && point->kind == POINT_SPAN ? point->name : NULL;
	unlock(collector);
	return name;
}

void collector_locate(struct collector *collector, uint32_t slot, uint32_t serial, pid_t pid)
{
	struct intake *intake = lock(collector);
	roster_locate(&intake->roster, slot, serial, pid, timebase_now_ns(&intake->timebase));
	unlock(collector);
}

void collector_let_go(struct collector *collector, uint32_t slot)
{
	lock(collector)->roster.members[slot].is_located = false;
	unlock(collector);
}

void collector_take_arrivals(struct collector *collector, arrival_list *out)
{
	struct intake *intake = lock(collector);
	roster_take_arrivals(&intake->roster, timebase_now_ns(&intake->timebase), out);
	unlock(collector);
}

uint64_t collector_ticks_in(struct collector *collector, int64_t ns)
{
	double ns_per_tick = lock(collector)->timebase.line.ns_per_tick;
	unlock(collector);
	return (uint64_t)((double)ns / ns_per_tick);
}

struct wire_timeline collector_timeline(struct collector *collector)
{
	const struct timebase *timebase = &lock(collector)->timebase;
	struct wire_timeline timeline = {
		.ticks = wire_ticks(timebase->clock),
		.ns_per_tick = (int64_t)(timebase->line.ns_per_tick * 0x1p32),
	};
	timeline.ns = timebase_ns(timebase, timeline.ticks);
	unlock(collector);
	return timeline;
}
