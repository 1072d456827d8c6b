#include "rig.h"

#include "outline.h"

struct rig rig;

static VEC(struct trace *) clones;
static size_t reported_count; /* of the clones */

int rig_open(void **state __attribute__((unused)))
{
	struct error err;
	if (live_plane_open(channel_open(), &rig.live, &err))
		fail_msg("%s", err.message);
	channel_started();
	return 0;
}

int rig_close(void **state __attribute__((unused)))
{
	channel_close();
	live_plane_close(rig.live);
	vec_for_each(clone, &clones)
		free(*clone);
	vec_free(&clones);
	reported_count = 0;
	vec_free(&rig.traces);
	warnings_free(&rig.warnings);
	rig = (struct rig){ 0 };
	return 0;
}

static void observe(void)
{
	struct plane *plane = live_plane_as_plane(rig.live);
	struct observation before = rig.seen;
	assert_false(before.last);
	assert_int_equal(plane->observe(plane, &rig.seen, &(struct error){ 0 }), 0);
	assert_in_range(rig.seen.settled_ns, before.settled_ns, rig.seen.now_ns);
	assert_true(rig.seen.point_count >= before.point_count);
	assert_true(rig.seen.usage.records >= before.usage.records);
	assert_true(rig.seen.usage.process_cpu_ns >= before.usage.process_cpu_ns);

	for (size_t i = 0; i < rig.seen.trace_count; i++) {
		const struct trace *trace = &rig.seen.traces[i];
		assert_in_range(trace->spans[0].start_ns, before.settled_ns, rig.seen.now_ns);
		vec_push(&clones, trace_clone(trace));
	}
}

const struct point *rig_point(const char *service, const char *name)
{
	for (;; observe()) {
		for (size_t i = 0; i < rig.seen.point_count; i++) {
			const struct point *point = &rig.seen.points[i];
			if (point->service == symbol_of(service ?: "subject") &&
			    point->name == symbol_of(name))
				return point;
		}
	}
}

static void apply(struct point_switch change)
{
	struct plane *plane = live_plane_as_plane(rig.live);
	plane->apply(plane, &change, 1);
}

void rig_switch(const char *service, const char *name, bool on, uint8_t sample_shift)
{
	const struct point *point = rig_point(service, name);
	apply((struct point_switch){ point - rig.seen.points, on, sample_shift });
}

void rig_switch_all_on(uint8_t sample_shift)
{
	/* Once it answers, all of its sites are registered. */
	play("outside_a_request");
	observe();
	rig_point(NULL, "request");
	for (uint32_t i = 0; i < rig.seen.point_count; i++)
		apply((struct point_switch){ i, true, sample_shift });
}

static const char *report(void)
{
	rig.traces.count = 0;
	for (; reported_count < clones.count; reported_count++)
		vec_push(&rig.traces, *clones.items[reported_count]);
	vec_sort(&rig.traces, trace_compare_starts);
	return outline(rig.traces.items, rig.traces.count);
}

const char *rig_settle(void)
{
	observe();
	for (int64_t now_ns = rig.seen.now_ns; rig.seen.settled_ns < now_ns;)
		observe();
	return report();
}

const char *rig_finish(void)
{
	channel_close();
	while (!rig.seen.last)
		observe();
	live_plane_warn(rig.live, &rig.warnings);
	return report();
}
