#include "node/collector.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "assemble/entries.h"
#include "node/intake.h"

/* The pause between rounds shrinks as rings fill. At its longest, a thread can record a span every
 * microsecond without filling its ring. */
#define PAUSE_MIN_US 100
#define PAUSE_MAX_US 4000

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

static void *drain(void *context)
{
	struct collector *collector = context;
	for (unsigned pause_us = PAUSE_MAX_US;; usleep(pause_us)) {
		pthread_mutex_lock(&collector->lock);
		bool should_stop = collector->should_stop;
		size_t fullest = should_stop ? 0 : intake_round(&collector->intake);
		pthread_mutex_unlock(&collector->lock);
		if (should_stop)
			return NULL;

		if (fullest > WIRE_RING_BYTES / 8)
			pause_us = MAX(pause_us / 4, PAUSE_MIN_US);
		else if (fullest < WIRE_RING_BYTES / 32)
			pause_us = MIN(pause_us + pause_us / 4, PAUSE_MAX_US);
	}
}

static int start_draining(struct collector *collector, struct error *err)
{
	sigset_t all, former;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);
	int code = pthread_create(&collector->drainer, NULL, drain, collector);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	if (code)
		return error_set(err, -code, "cannot start a thread: %s", strerror(code));
	collector->is_draining = true;
	return 0;
}

static void stop_draining(struct collector *collector)
{
	if (!collector->is_draining)
		return;
	pthread_mutex_lock(&collector->lock);
	collector->should_stop = true;
	pthread_mutex_unlock(&collector->lock);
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
		rc = start_draining(collector, err);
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
		.records = intake->records,
		.dropped = wire_load(&intake->region.shared->dropped),
		.process_cpu_ns = intake->roster.cpu_ns,
	};
}

/* Takes what the drainer goes on changing. The slow part, assembly, needs no lock. */
static void take_locked(struct collector *collector, struct observation *out)
{
	struct intake *intake = &collector->intake;
	catalog_refresh(&intake->catalog);
	collector->points.count = 0;
	vec_for_each(point, &intake->catalog.points)
		vec_push(&collector->points, *point);

	out->settled_ns = assembler_take(intake->assembler, &collector->traces);
	out->now_ns = timebase_now_ns(&intake->timebase);
	out->usage = usage_of(intake);
}

void collector_observe(struct collector *collector, bool last, struct observation *out)
{
	trace_set_free(&collector->traces);
	if (last) {
		stop_draining(collector);
		intake_finish(&collector->intake);
	}

	*out = (struct observation){ .switched_ns = collector->switched_ns, .last = last };
	pthread_mutex_lock(&collector->lock);
	take_locked(collector, out);
	pthread_mutex_unlock(&collector->lock);

	entries_assemble(&collector->traces);
	vec_for_each(trace, &collector->traces.traces) {
		struct trace_id id = trace->spans[0].trace;
		trace->sample_depth = wire_sample_depth((struct wire_trace){ id.high, id.low });
	}
	out->points = collector->points.items;
	out->point_count = collector->points.count;
	out->traces = collector->traces.traces.items;
	out->trace_count = collector->traces.traces.count;
}

void collector_apply(struct collector *collector, const struct point_switch *switches, size_t count)
{
	if (!count)
		return;
	pthread_mutex_lock(&collector->lock);
	for (size_t i = 0; i < count; i++)
		catalog_switch(&collector->intake.catalog, switches[i]);
	/* Reading the TSC does not wait for earlier stores; a microsecond covers that. */
	collector->switched_ns = timebase_now_ns(&collector->intake.timebase) + NS_PER_US;
	pthread_mutex_unlock(&collector->lock);
}

void collector_warn(struct collector *collector, struct warnings *warnings)
{
	pthread_mutex_lock(&collector->lock);
	intake_warn(&collector->intake, warnings);
	pthread_mutex_unlock(&collector->lock);
}
