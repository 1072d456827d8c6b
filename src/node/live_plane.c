#include "node/live_plane.h"

#include "audit/log.h"
#include "node/cut_off.h"
#include "node/kernel/kernel_points.h"
#include "node/native/native.h"
#include "node/outside/outside.h"
#include "node/program.h"
#include "node/queries/live_queries.h"
#include "node/queries/sdk_points.h"
#include "node/timebase.h"

#define OBSERVE_INTERVAL_NS (100 * NS_PER_MS)

struct live_plane {
	struct plane plane; /* first, so that the two pointers convert */
	struct outside
		*outside; /* with --no-inject, in place of the collector and all that needs it */
	struct collector *collector;
	struct native_options native_options;
	struct native *native; /* NULL if only the SDK is steered */
	struct kernel_points *kernel;
	struct live_queries *queries; /* may be NULL */
	struct program program;
	bool is_attached, is_stopped;
	int64_t stopped_ns; /* on the clock of the spans */
};

static bool has_targets(const struct live_plane *live)
{
	return live->outside ? outside_has_targets(live->outside)
	                     : native_has_targets(live->native);
}

/* Returns whether all is over. */
static bool wait_a_while(struct live_plane *live)
{
	int64_t end_ns = monotonic_ns() + OBSERVE_INTERVAL_NS;
	for (int64_t left_ns = OBSERVE_INTERVAL_NS; left_ns > 0;
	     left_ns = end_ns - monotonic_ns()) {
		int64_t pause_ns = live->native ? native_tend(live->native) : left_ns;
		pause_ns = MIN(pause_ns, left_ns);
		if (!live->is_attached && program_wait(&live->program, pause_ns))
			return true;
		if (live->is_attached && (live->is_stopped || !has_targets(live)))
			return true;
		if (live->is_attached)
			nanosleep(&(struct timespec){ .tv_nsec = pause_ns }, NULL);
	}
	return false;
}

/* The code is restored at once, however long the program takes to end. */
static void stop_for_want_of_log(struct live_plane *live)
{
	if (live->native)
		native_detach(live->native);
	live_plane_stop(live);
}

static int observe(struct plane *plane, struct observation *out, struct error *err)
{
	struct live_plane *live = (struct live_plane *)plane;
	if (audit_has_failed())
		stop_for_want_of_log(live);
	bool is_last = wait_a_while(live);
	if (live->outside)
		return outside_observe(live->outside, is_last, out, err);
	/* Before the lease ends, as advice would then count every point as missed. */
	if (live->queries && is_last)
		live_queries_remove(live->queries);
	else if (live->queries)
		live_queries_gather(live->queries);
	if (live->native && is_last)
		native_close_stalls(live->native);
	collector_observe(live->collector, is_last, out);
	if (live->native && out->last)
		native_detach(live->native);
	if (live->native)
		native_observe(live->native, out);
	for (pid_t pid; live->native && (pid = native_take_let_go(live->native));)
		kernel_points_unfollow(live->kernel, pid);
	if (!live->native_options.is_only_queried)
		kernel_points_observe(live->kernel, out);
	if (live->is_stopped)
		cut_off_mark(collector_traces(live->collector), live->stopped_ns);
	collector_list_points(live->collector, out);
	return 0;
}

static void apply(struct plane *plane, const struct point_switch *switches, size_t count)
{
	struct live_plane *live = (struct live_plane *)plane;
	if (live->outside)
		return;
	if (live->native)
		native_apply(live->native, switches, count);
	kernel_points_apply(live->kernel, switches, count);
	collector_apply(live->collector, switches, count);
}

static void explore(struct plane *plane, struct exploration exploration)
{
	struct live_plane *live = (struct live_plane *)plane;
	if (live->native)
		native_explore(live->native, exploration);
}

static int start(struct live_plane *live, const struct live_plane_options *options,
                 struct error *err)
{
	int rc = collector_open(timebase_best_clock(), &live->collector, err);
	if (rc)
		return rc;
	live->kernel = kernel_points_new(live->collector);
	live->native_options = options->native;
	live->native_options.queries = live->queries = options->queries;
	wire_store(&collector_region(live->collector)->shared->is_only_queried,
	           options->native.is_only_queried);
	if (live->queries)
		live_queries_install(live->queries, live->collector);
	if (options->native.library)
		live->native = native_new(live->collector, &live->native_options);
	rc = live->native ? native_hunt(live->native, err) : 0;
	if (rc)
		return rc;
	live->is_attached = live->native && options->pid_count;
	if (live->is_attached)
		return native_attach(live->native, options->pids, options->pid_count, err);

	rc = program_start(&live->program, options, collector_region(live->collector), err);
	if (!rc && live->native)
		native_follow(live->native, live->program.keeper);
	return rc;
}

static int start_outside(struct live_plane *live, const struct live_plane_options *options,
                         struct error *err)
{
	live->native_options = options->native;
	live->is_attached = options->pid_count;
	int rc = outside_open(&live->native_options, &live->outside, err);
	if (rc || live->is_attached)
		return rc ?: outside_attach(live->outside, options->pids, options->pid_count, err);
	rc = program_start(&live->program, options, NULL, err);
	return rc ?: outside_follow_keeper(live->outside, live->program.keeper, err);
}

int live_plane_open(const struct live_plane_options *options, struct live_plane **out,
                    struct error *err)
{
	struct live_plane *live = NEW(struct live_plane, 1);
	live->plane = (struct plane){ .observe = observe, .apply = apply, .explore = explore };
	int rc = options->native.no_inject ? start_outside(live, options, err)
	                                   : start(live, options, err);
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
	if (live->outside)
		outside_close_stalls(live->outside);
	else
		live->stopped_ns = live->stopped_ns ?: collector_timeline(live->collector).ns;
	live->is_stopped = true;
	if (live->native)
		native_close_stalls(live->native);
	program_stop(&live->program);
}

int live_plane_attach(struct live_plane *live, pid_t pid, struct error *err)
{
	return native_attach(live->native, &pid, 1, err);
}

void live_plane_list_processes(const struct live_plane *live, traced_list *out)
{
	if (live->outside)
		outside_list_processes(live->outside, out);
	else
		native_list_processes(live->native, out);
}

void live_plane_find_function(struct live_plane *live, const struct symbol *service,
                              const struct symbol *name)
{
	if (live->native)
		native_find_function(live->native, service, name);
}

void live_plane_reinstall_queries(struct live_plane *live)
{
	if (live->outside) {
		outside_refuse_queries(live->outside);
		return;
	}
	native_advise_anew(live->native);
	live_queries_install(live->queries, live->collector);
}

int64_t live_plane_epoch_ns(const struct live_plane *live)
{
	return collector_epoch_ns(live->collector);
}

struct program_exit live_plane_exit(const struct live_plane *live)
{
	return live->program.exit;
}

finding_list live_plane_stall_news(const struct live_plane *live)
{
	if (live->outside)
		return outside_stall_news(live->outside);
	return live->native ? native_stall_news(live->native) : (finding_list){ 0 };
}

void live_plane_warn(struct live_plane *live, struct warnings *warnings)
{
	if (live->outside) {
		outside_warn(live->outside, warnings);
	} else {
		collector_warn(live->collector, live->native && native_warn(live->native, warnings),
		               warnings);
		kernel_points_warn(live->kernel, warnings);
	}
	if (live->queries)
		live_queries_warn(live->queries, warnings);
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
	if (live->native)
		native_list_points(live->native, is_listing, catalogue);
}

void live_plane_count_costs(const struct live_plane *live, struct instrumentation *out)
{
	kernel_points_report(live->kernel, out);
	out->longest_pause_ns = live->native ? native_longest_pause_ns(live->native) : 0;
}

void live_plane_annotate(struct live_plane *live, struct report *report)
{
	if (live->outside)
		outside_annotate(live->outside, report);
	else
		live_plane_count_costs(live, report->instrumentation);
	if (live->native)
		native_annotate(live->native, report);
}

void live_plane_close(struct live_plane *live)
{
	if (!live)
		return;
	program_stop(&live->program);
	while (!program_wait(&live->program, OBSERVE_INTERVAL_NS))
		continue;
	if (live->queries)
		live_queries_remove(live->queries);
	if (live->native)
		native_detach(live->native);
	outside_close(live->outside);
	native_free(live->native);
	kernel_points_free(live->kernel);
	collector_close(live->collector);
	free(live);
}
