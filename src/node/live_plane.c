#include "node/live_plane.h"

#include "base/units.h"
#include "node/collector.h"
#include "node/program.h"
#include "node/timebase.h"

#define OBSERVE_INTERVAL_MS 100

struct live_plane {
	struct plane plane; /* first, so that the two pointers convert */
	struct collector *collector;
	struct program program;
};

static int observe(struct plane *plane, struct observation *out, struct error *err)
{
	(void)err;
	struct live_plane *live = (struct live_plane *)plane;
	collector_observe(live->collector, program_wait(&live->program, OBSERVE_INTERVAL_MS), out);
	return 0;
}

static void apply(struct plane *plane, const struct point_switch *switches, size_t count)
{
	collector_apply(((struct live_plane *)plane)->collector, switches, count);
}

int live_plane_open(const struct live_plane_options *options, struct live_plane **out,
                    struct error *err)
{
	struct live_plane *live = NEW(struct live_plane, 1);
	live->plane = (struct plane){ .observe = observe, .apply = apply };
	int rc = collector_open(timebase_best_clock(), &live->collector, err);
	if (!rc)
		rc = program_start(&live->program, options, collector_region(live->collector), err);
	if (rc) {
		live_plane_close(live);
		return rc;
	}
	*out = live;
	return 0;
}

struct plane *live_plane_as_plane(struct live_plane *live)
{
	return &live->plane;
}

void live_plane_stop(struct live_plane *live)
{
	program_stop(&live->program);
}

struct program_exit live_plane_exit(const struct live_plane *live)
{
	return live->program.exit;
}

void live_plane_warn(struct live_plane *live, struct warnings *warnings)
{
	collector_warn(live->collector, warnings);
	if (live->program.was_abandoned)
		warnings_add(warnings, "some of the program's processes may still be running");
	else if (live->program.was_killed)
		warnings_add(warnings, "the program was killed: it still ran %s after SIGTERM",
		             duration_text((double)live->program.grace_ns).text);
}

void live_plane_close(struct live_plane *live)
{
	if (!live)
		return;
	program_stop(&live->program);
	while (!program_wait(&live->program, OBSERVE_INTERVAL_MS))
		continue;
	collector_close(live->collector);
	free(live);
}
