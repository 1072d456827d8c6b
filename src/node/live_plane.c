#include "node/live_plane.h"

#include "audit/log.h"
#include "base/clock.h"
#include "node/inside.h"
#include "node/outside/outside.h"
#include "node/queries/sdk_points.h"

#define OBSERVE_INTERVAL_NS (100 * NS_PER_MS)

struct live_plane {
	struct plane plane; /* first, so that the two pointers convert */
	struct vantage *vantage;
	struct program program;
	bool is_attached, is_winding_down;
};

/* Returns whether all is over. */
static bool pause_for(struct live_plane *live, int64_t pause_ns)
{
	if (!live->is_attached)
		return program_wait(&live->program, pause_ns);
	if (live->is_winding_down || !live->vantage->calls->has_targets(live->vantage))
		return true;
	sleep_ns(pause_ns);
	return false;
}

/* The same. */
static bool wait_a_while(struct live_plane *live)
{
	struct vantage *vantage = live->vantage;
	int64_t end_ns = monotonic_ns() + OBSERVE_INTERVAL_NS;
	for (int64_t left_ns = OBSERVE_INTERVAL_NS; left_ns > 0;
	     left_ns = end_ns - monotonic_ns()) {
		int64_t pause_ns = vantage->calls->tend ? vantage->calls->tend(vantage) : left_ns;
		if (pause_for(live, MIN(pause_ns, left_ns)))
			return true;
	}
	return false;
}

static void wind_down(struct live_plane *live, bool is_cut_off)
{
	if (!live->is_winding_down)
		live->vantage->calls->wind_down(live->vantage, is_cut_off);
	live->is_winding_down = true;
}

/* The code is restored at once, however long the program takes to end. */
static void stop_for_want_of_log(struct live_plane *live)
{
	if (live->vantage->calls->withdraw)
		live->vantage->calls->withdraw(live->vantage);
	live_plane_stop(live);
}

static int observe(struct plane *plane, struct observation *out, struct error *err)
{
	struct live_plane *live = (struct live_plane *)plane;
	if (audit_has_failed())
		stop_for_want_of_log(live);
	bool is_last = wait_a_while(live);
	if (is_last)
		wind_down(live, false);
	return live->vantage->calls->observe(live->vantage, is_last, out, err);
}

static void apply(struct plane *plane, const struct point_switch *switches, size_t count)
{
	struct vantage *vantage = ((struct live_plane *)plane)->vantage;
	if (vantage->calls->apply)
		vantage->calls->apply(vantage, switches, count);
}

static void explore(struct plane *plane, struct exploration exploration)
{
	struct vantage *vantage = ((struct live_plane *)plane)->vantage;
	if (vantage->calls->explore)
		vantage->calls->explore(vantage, exploration);
}

int live_plane_open(const struct live_plane_options *options, struct live_plane **out,
                    struct error *err)
{
	struct vantage *vantage = NULL;
	int rc = options->no_inject ? outside_open(&options->outside, &vantage, err)
	                            : inside_open(options, &vantage, err);
	if (rc)
		return rc;

	struct live_plane *live = NEW(struct live_plane, 1);
	live->plane = (struct plane){ .observe = observe, .apply = apply, .explore = explore };
	live->vantage = vantage;
	live->is_attached = options->pid_count;
	if (live->is_attached)
		rc = vantage->calls->attach(vantage, options->pids, options->pid_count, err);
	else
		rc = vantage->calls->launch(vantage, options, &live->program, err);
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
	wind_down(live, true);
	program_stop(&live->program);
}

int live_plane_attach(struct live_plane *live, pid_t pid, struct error *err)
{
	return live->vantage->calls->attach(live->vantage, &pid, 1, err);
}

void live_plane_list_processes(const struct live_plane *live, traced_list *out)
{
	live->vantage->calls->list_processes(live->vantage, out);
}

void live_plane_find_function(struct live_plane *live, const struct symbol *service,
                              const struct symbol *name)
{
	if (live->vantage->calls->find_function)
		live->vantage->calls->find_function(live->vantage, service, name);
}

void live_plane_reinstall_queries(struct live_plane *live)
{
	live->vantage->calls->reinstall_queries(live->vantage);
}

int64_t live_plane_epoch_ns(const struct live_plane *live)
{
	return live->vantage->calls->epoch_ns(live->vantage);
}

struct program_exit live_plane_exit(const struct live_plane *live)
{
	return live->program.exit;
}

finding_list live_plane_stall_news(const struct live_plane *live)
{
	return live->vantage->calls->stall_news(live->vantage);
}

void live_plane_warn(struct live_plane *live, struct warnings *warnings)
{
	live->vantage->calls->warn(live->vantage, warnings);
	if (live->program.was_abandoned)
		warnings_add(warnings, "some of the program's processes may still be running");
	else if (live->program.was_killed)
		warnings_add(warnings, "the program was killed: it still ran %s after SIGTERM",
		             duration_text((double)live->program.grace_ns).text);
}

void live_plane_list_points(struct live_plane *live, const struct observation *observation,
                            bool is_listing, struct catalogue *catalogue)
{
	catalogue->is_live = true;
	sdk_points_list(observation, !is_listing, catalogue);
	if (live->vantage->calls->list_functions)
		live->vantage->calls->list_functions(live->vantage, is_listing, catalogue);
}

void live_plane_count_costs(const struct live_plane *live, struct instrumentation *out)
{
	live->vantage->calls->count_costs(live->vantage, out);
}

void live_plane_annotate(struct live_plane *live, struct report *report)
{
	live_plane_count_costs(live, report->instrumentation);
	live->vantage->calls->annotate(live->vantage, report);
}

void live_plane_close(struct live_plane *live)
{
	if (!live)
		return;
	program_stop(&live->program);
	while (!program_wait(&live->program, OBSERVE_INTERVAL_NS))
		continue;
	live->vantage->calls->close(live->vantage);
	free(live);
}
