#include "node/inside.h"

#include "node/cut_off.h"
#include "node/kernel/kernel_points.h"
#include "node/native/native.h"
#include "node/queries/live_queries.h"
#include "node/timebase.h"

struct inside {
	struct vantage vantage;
	struct native_options options;
	struct collector *collector;
	struct kernel_points *kernel;
	struct native *native;        /* NULL if only the SDK is steered */
	struct live_queries *queries; /* may be NULL */
	int64_t cut_off_ns;           /* on the clock of the spans; 0 until then */
};

static struct inside *inside_of(const struct vantage *vantage)
{
	return (struct inside *)vantage;
}

static int attach(struct vantage *vantage, const pid_t *pids, size_t count, struct error *err)
{
	struct native *native = inside_of(vantage)->native;
	return native ? native_attach(native, pids, count, err)
	              : error_set(err, -EINVAL, "there is no libpythia to attach with");
}

static int launch(struct vantage *vantage, const struct live_plane_options *options,
                  struct program *program, struct error *err)
{
	struct inside *inside = inside_of(vantage);
	int rc = program_start(program, options, collector_region(inside->collector), err);
	if (!rc && inside->native)
		native_follow(inside->native, program->keeper);
	return rc;
}

static bool has_targets(const struct vantage *vantage)
{
	return native_has_targets(inside_of(vantage)->native);
}

static int64_t tend(struct vantage *vantage)
{
	struct native *native = inside_of(vantage)->native;
	return native ? native_tend(native) : INT64_MAX;
}

static void observe_natively(struct inside *inside, struct observation *observation)
{
	if (observation->last)
		native_detach(inside->native);
	native_observe(inside->native, observation);
	for (pid_t pid; (pid = native_take_let_go(inside->native));)
		kernel_points_unfollow(inside->kernel, pid);
}

static int observe(struct vantage *vantage, bool is_last, struct observation *out,
                   struct error *err)
{
	(void)err;
	struct inside *inside = inside_of(vantage);
	/* Before the lease ends, as advice would then count every point as missed. */
	if (inside->queries && is_last)
		live_queries_remove(inside->queries);
	else if (inside->queries)
		live_queries_gather(inside->queries);
	collector_observe(inside->collector, is_last, out);
	if (inside->native)
		observe_natively(inside, out);
	if (!inside->options.is_only_queried)
		kernel_points_observe(inside->kernel, out);
	if (inside->cut_off_ns)
		cut_off_mark(collector_traces(inside->collector), inside->cut_off_ns);
	collector_list_points(inside->collector, out);
	return 0;
}

static void apply(struct vantage *vantage, const struct point_switch *switches, size_t count)
{
	struct inside *inside = inside_of(vantage);
	if (inside->native)
		native_apply(inside->native, switches, count);
	kernel_points_apply(inside->kernel, switches, count);
	collector_apply(inside->collector, switches, count);
}

static void explore(struct vantage *vantage, struct exploration exploration)
{
	struct native *native = inside_of(vantage)->native;
	if (native)
		native_explore(native, exploration);
}

static void wind_down(struct vantage *vantage, bool is_cut_off)
{
	struct inside *inside = inside_of(vantage);
	if (is_cut_off)
		inside->cut_off_ns = collector_timeline(inside->collector).ns;
	if (inside->native)
		native_close_stalls(inside->native);
}

static void withdraw(struct vantage *vantage)
{
	struct native *native = inside_of(vantage)->native;
	if (native)
		native_detach(native);
}

static void close_inside(struct vantage *vantage)
{
	struct inside *inside = inside_of(vantage);
	if (inside->queries)
		live_queries_remove(inside->queries);
	withdraw(vantage);
	native_free(inside->native);
	kernel_points_free(inside->kernel);
	collector_close(inside->collector);
	free(inside);
}

static void list_processes(struct vantage *vantage, traced_list *out)
{
	const struct native *native = inside_of(vantage)->native;
	if (native)
		native_list_processes(native, out);
}

static void find_function(struct vantage *vantage, const struct symbol *service,
                          const struct symbol *name)
{
	struct native *native = inside_of(vantage)->native;
	if (native)
		native_find_function(native, service, name);
}

static void list_functions(const struct vantage *vantage, bool is_listing,
                           struct catalogue *catalogue)
{
	const struct native *native = inside_of(vantage)->native;
	if (native)
		native_list_points(native, is_listing, catalogue);
}

static void reinstall_queries(struct vantage *vantage)
{
	struct inside *inside = inside_of(vantage);
	if (inside->native)
		native_advise_anew(inside->native);
	live_queries_install(inside->queries, inside->collector);
}

static int64_t epoch_ns(const struct vantage *vantage)
{
	return collector_epoch_ns(inside_of(vantage)->collector);
}

static finding_list stall_news(const struct vantage *vantage)
{
	const struct native *native = inside_of(vantage)->native;
	return native ? native_stall_news(native) : (finding_list){ 0 };
}

static void warn(struct vantage *vantage, struct warnings *warnings)
{
	struct inside *inside = inside_of(vantage);
	bool saw_sockets = inside->native && native_warn(inside->native, warnings);
	collector_warn(inside->collector, saw_sockets, warnings);
	kernel_points_warn(inside->kernel, warnings);
	if (inside->queries)
		live_queries_warn(inside->queries, warnings);
}

static void count_costs(const struct vantage *vantage, struct instrumentation *out)
{
	const struct inside *inside = inside_of(vantage);
	kernel_points_report(inside->kernel, out);
	out->longest_pause_ns = inside->native ? native_longest_pause_ns(inside->native) : 0;
}

static void annotate(struct vantage *vantage, struct report *report)
{
	struct native *native = inside_of(vantage)->native;
	if (native)
		native_annotate(native, report);
}

static const struct vantage_calls calls = {
	.attach = attach,
	.launch = launch,
	.has_targets = has_targets,
	.observe = observe,
	.wind_down = wind_down,
	.close = close_inside,
	.list_processes = list_processes,
	.reinstall_queries = reinstall_queries,
	.epoch_ns = epoch_ns,
	.stall_news = stall_news,
	.warn = warn,
	.count_costs = count_costs,
	.annotate = annotate,
	.tend = tend,
	.withdraw = withdraw,
	.apply = apply,
	.explore = explore,
	.find_function = find_function,
	.list_functions = list_functions,
};

static int start(struct inside *inside, struct error *err)
{
	int rc = collector_open(timebase_best_clock(), &inside->collector, err);
	if (rc)
		return rc;
	inside->kernel = kernel_points_new(inside->collector);
	wire_store(&collector_region(inside->collector)->shared->is_only_queried,
	           inside->options.is_only_queried);
	if (inside->queries)
		live_queries_install(inside->queries, inside->collector);
	if (!inside->options.library)
		return 0;
	inside->native = native_new(inside->collector, &inside->options);
	return native_hunt(inside->native, err);
}

int inside_open(const struct live_plane_options *options, struct vantage **out, struct error *err)
{
	struct inside *inside = NEW(struct inside, 1);
	inside->vantage.calls = &calls;
	inside->options = options->native;
	inside->options.queries = inside->queries = options->queries;
	int rc = start(inside, err);
	if (rc) {
		close_inside(&inside->vantage);
		return rc;
	}
	*out = &inside->vantage;
	return 0;
}
