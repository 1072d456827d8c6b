#include "node/native/scout.h"

#include "base/clock.h"
#include "node/procfs.h"

#define LOOK_INTERVAL_MIN_NS (50 * NS_PER_US)
#define LOOK_INTERVAL_MAX_NS (2 * NS_PER_MS)
/* A sample stops its thread for some tens of microseconds, so this keeps to about 1%. */
#define SAMPLE_INTERVAL_NS (4 * NS_PER_MS)
#define SAMPLES_IN_BURST 8
#define SAMPLES_PER_REQUEST 10
#define KEPT_NS (30 * NS_PER_S)

void scout_free(struct scout *scout)
{
	vec_for_each(scouted, &scout->scouted)
		vec_free(&scouted->points);
	vec_free(&scout->scouted);
	vec_free(&scout->sightings);
}

struct quarry {
	const struct target *target;
	uint64_t position;
	struct wire_trace trace;
};

static struct wire_trace read_trace(const struct quarry *quarry)
{
	struct wire_trace trace;
	return target_read(quarry->target, quarry->position, &trace, sizeof(trace))
	               ? (struct wire_trace){ 0 }
	               : trace;
}

static bool is_same(struct wire_trace a, struct wire_trace b)
{
	return a.high == b.high && a.low == b.low;
}

static bool is_still_there(void *context)
{
	const struct quarry *quarry = context;
	return is_same(read_trace(quarry), quarry->trace);
}

static void take_sample(struct scout *scout, struct crew *crew, const struct crew_member *member,
                        pid_t own_tid, struct quarry *quarry)
{
	pid_t tid = procfs_find_thread(member->target->pid, own_tid);
	struct stack stack;
	if (!tid || stack_sample(member->target, tid, is_still_there, quarry, &stack))
		return;
	struct scouted scouted = { .trace = quarry->trace, .time_ns = monotonic_ns() };
	discover_stack((struct scope){ crew->probes, member->service, member->target }, &stack,
	               &scouted.points);
	vec_push(&scout->scouted, scouted);
}

void scout_adopt(struct scout *scout, struct scope scope, struct wire_trace trace,
                 const struct stack *stack)
{
	if (!stack->depth)
		return;
	struct scouted scouted = { .trace = trace, .time_ns = monotonic_ns(), .is_hunted = true };
	discover_stack(scope, stack, &scouted.points);
	vec_push(&scout->scouted, scouted);
}

static void watch_ring(struct scout *scout, struct crew *crew, const struct crew_member *member,
                       size_t index)
{
	struct wire_ring *ring = &collector_region(crew->probes->collector)->shared->rings[index];
	struct quarry quarry = { member->target, .position = wire_load(&ring->position) };
	quarry.trace = read_trace(&quarry);
	struct watch *watch = &scout->watches[index];
	int64_t now_ns = monotonic_ns();
	if (!is_same(watch->trace, quarry.trace))
		*watch = (struct watch){ .trace = quarry.trace, .sampled_ns = now_ns };

	/* The samples spread over a request, whose length is a few times `after_ns`. */
	int64_t pause_ns = watch->samples ? scout->after_ns / 3 : scout->after_ns;
	bool is_recorded = quarry.trace.high || quarry.trace.low > 1;
	if (!is_recorded || watch->samples == SAMPLES_PER_REQUEST ||
	    now_ns - watch->sampled_ns < pause_ns ||
	    scout->paid_until_ns - now_ns >= SAMPLES_IN_BURST * SAMPLE_INTERVAL_NS)
		return;
	watch->samples++;
	watch->sampled_ns = now_ns;
	scout->paid_until_ns = MAX(scout->paid_until_ns, now_ns) + SAMPLE_INTERVAL_NS;
	take_sample(scout, crew, member, (pid_t)wire_load(&ring->tid), &quarry);
}

int64_t scout_look(struct scout *scout, struct crew *crew)
{
	if (!scout->after_ns)
		return INT64_MAX;
	const struct wire_region *shared = collector_region(crew->probes->collector)->shared;
	size_t ring_count = region_ring_count(shared);
	int64_t start_ns = monotonic_ns();
	for (size_t ring = 0; ring < ring_count; ring++) {
		const struct crew_member *member = crew_owner_of_ring(crew, ring);
		if (member)
			watch_ring(scout, crew, member, ring);
	}
	int64_t interval_ns =
		MAX(MIN(scout->after_ns / 3, LOOK_INTERVAL_MAX_NS), LOOK_INTERVAL_MIN_NS);
	return MAX(interval_ns, MIN(monotonic_ns() - start_ns, SAMPLE_INTERVAL_NS));
}

void scout_open_up(struct scout *scout, struct crew *crew, uint32_t point)
{
	struct scouted scouted = { .caller = point, .time_ns = monotonic_ns() };
	uint32_t function = map_get(&crew->probes->functions_by_point, point, 0);
	if (function != MAP_MISSING) {
		const struct symbol *service = crew->probes->functions.items[function].service;
		struct scope scope = { crew->probes, service, crew_target_for(crew, service, 0) };
		if (scope.target)
			discover_callees(scope, function, &scouted.points);
	}
	vec_push(&scout->scouted, scouted);
}

static void forget_old(struct scout *scout)
{
	size_t kept = 0;
	int64_t now_ns = monotonic_ns();
	vec_for_each(scouted, &scout->scouted) {
		if (scouted->is_handed_over || now_ns - scouted->time_ns > KEPT_NS)
			vec_free(&scouted->points);
		else
			scout->scouted.items[kept++] = *scouted;
	}
	scout->scouted.count = kept;
}

void scout_hand_over(struct scout *scout, struct observation *observation)
{
	forget_old(scout);
	struct map traces = { 0 };
	for (size_t i = 0; scout->scouted.count && i < observation->trace_count; i++) {
		struct trace_id id = observation->traces[i].spans[0].trace;
		map_get_or_add(&traces, id.high, id.low, i);
	}

	scout->sightings.count = 0;
	vec_for_each(scouted, &scout->scouted) {
		uint32_t trace = map_get(&traces, scouted->trace.high, scouted->trace.low);
		scouted->is_handed_over =
			trace != MAP_MISSING || !(scouted->trace.high | scouted->trace.low);
		struct sighting sighting = {
			.trace = trace == MAP_MISSING ? NULL : &observation->traces[trace],
			.caller = scouted->caller,
			.is_hunted = scouted->is_hunted,
			.points = scouted->points.items,
			.point_count = scouted->points.count,
		};
		if (scouted->is_handed_over)
			vec_push(&scout->sightings, sighting);
	}
	map_free(&traces);
	observation->sightings = scout->sightings.items;
	observation->sighting_count = scout->sightings.count;
}
