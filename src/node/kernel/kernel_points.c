#include "node/kernel/kernel_points.h"

#include <math.h>

#include "base/units.h"
#include "node/kernel/costs.h"
#include "node/kernel/listener.h"
#include "node/kernel/watch.h"

/* A window should hold even the slow requests whole. */
#define WINDOW_MIN_NS (200 * NS_PER_MS)
#define WINDOW_MAX_NS (4 * NS_PER_S)
#define WINDOW_OVER_REQUEST 4
#define MEMORY_S 2.0

/* Both fade with the time for which the source is on. */
struct rate {
	double cost, seconds;
};

struct kernel_points {
	struct collector *collector;
	uint32_t points[TAP_SOURCE_COUNT];
	struct rate rates[TAP_SOURCE_COUNT];
	struct kernel_watch *watch; /* NULL until it is needed */
	struct watch_orders orders;
	struct watch_state state; /* at the last observation */
	int64_t observed_ns;
	double measuring_cost; /* where the threads measure themselves */
};

struct kernel_points *kernel_points_new(struct collector *collector)
{
	struct kernel_points *kernel = NEW(struct kernel_points, 1);
	kernel->collector = collector;
	kernel->orders.window_ns = WINDOW_MIN_NS;
	for (enum tap_source source = 0; source < TAP_SOURCE_COUNT; source++) {
		struct point point = { .kind = POINT_KERNEL,
			               .service = SYMBOL(KERNEL_SERVICE),
			               .name = symbol_of(tap_source_name(source)),
			               .is_found = true };
		kernel->points[source] = collector_add_point(collector, point);
	}
	return kernel;
}

void kernel_points_free(struct kernel_points *kernel)
{
	if (kernel)
		watch_stop(kernel->watch);
	free(kernel);
}

static void give_orders(struct kernel_points *kernel)
{
	struct watch_orders orders = kernel->orders;
	if (!kernel->watch && !orders.sources)
		return;
	if (kernel->state.is_refused) {
		collector_measure_threads(kernel->collector, orders.sources, orders.sample_shift);
		return;
	}
	kernel->watch = kernel->watch ?: watch_start(collector_epoch_ns(kernel->collector));
	pid_list pids = collector_list_processes(kernel->collector);
	watch_follow(kernel->watch, &pids);
	vec_free(&pids);
	/* The other sources only refine the states that scheduling gives. */
	orders.sources |= orders.sources ? 1 << TAP_SCHEDULING : 0;
	watch_order(kernel->watch, orders);
}

void kernel_points_unfollow(struct kernel_points *kernel, pid_t pid)
{
	if (kernel->watch)
		watch_unfollow(kernel->watch, pid);
}

void kernel_points_apply(struct kernel_points *kernel, const struct point_switch *switches,
                         size_t count)
{
	struct watch_orders *orders = &kernel->orders;
	for (const struct point_switch *change = switches; change < switches + count; change++) {
		for (enum tap_source source = 0; source < TAP_SOURCE_COUNT; source++) {
			if (change->point != kernel->points[source])
				continue;
			orders->sources &= ~(1U << source);
			orders->sources |= (unsigned)change->on << source;
			orders->sample_shift =
				change->on ? change->sample_shift : orders->sample_shift;
		}
	}
	if (orders->sources || kernel->watch)
		give_orders(kernel);
}

static void fit_window(struct watch_orders *orders, const struct observation *observation,
                       double seconds)
{
	int64_t window_ns = (int64_t)((double)orders->window_ns * exp(-seconds / MEMORY_S));
	for (size_t i = 0; i < observation->trace_count; i++) {
		int64_t request_ns =
			MIN(span_duration_ns(observation->traces[i].spans), WINDOW_MAX_NS);
		window_ns = MAX(window_ns, WINDOW_OVER_REQUEST * request_ns);
	}
	orders->window_ns = MAX(MIN(window_ns, WINDOW_MAX_NS), WINDOW_MIN_NS);
}

static void update_rate(struct kernel_points *kernel, enum tap_source source, double cost,
                        double seconds)
{
	if (seconds <= 0)
		return;
	struct rate *rate = &kernel->rates[source];
	rate->cost = rate->cost * exp(-seconds / MEMORY_S) + cost;
	rate->seconds = rate->seconds * exp(-seconds / MEMORY_S) + seconds;
	bool has_windows = source == TAP_SCHEDULING && !kernel->state.is_refused;
	double windows_per_s = has_windows ? NS_PER_S / (double)kernel->orders.window_ns : 0;
	collector_price_point(kernel->collector, kernel->points[source],
	                      rate->cost / rate->seconds + WINDOW_COST * windows_per_s);
}

/* Returns what the events have cost so far. */
static double account_for_events(struct kernel_points *kernel, const struct watch_state *state)
{
	for (enum tap_source source = 0; source < TAP_SOURCE_COUNT; source++) {
		double on_s =
			(double)(state->on_ns[source] - kernel->state.on_ns[source]) / NS_PER_S;
		update_rate(kernel, source,
		            costs_of_source(&state->counts, source) -
		                    costs_of_source(&kernel->state.counts, source),
		            on_s);
		if ((state->missing & 1 << source) ||
		    (state->is_refused && source != TAP_SCHEDULING))
			collector_withdraw_point(kernel->collector, kernel->points[source]);
	}
	return costs_of_all(&state->counts, state->windows);
}

static void account_for_measuring(struct kernel_points *kernel, double seconds)
{
	double cost = collector_measuring_records(kernel->collector);
	if (kernel->state.is_refused && kernel->orders.sources)
		update_rate(kernel, TAP_SCHEDULING, cost - kernel->measuring_cost, seconds);
	kernel->measuring_cost = cost;
}

void kernel_points_observe(struct kernel_points *kernel, struct observation *observation)
{
	double seconds = (double)(observation->now_ns - kernel->observed_ns) / NS_PER_S;
	kernel->observed_ns = observation->now_ns;
	fit_window(&kernel->orders, observation, seconds);
	if (!kernel->watch)
		return;

	struct plane_usage *usage = &observation->usage;
	watch_weave(kernel->watch, collector_traces(kernel->collector),
	            (RUN_COST + MESSAGE_COST) * usage->record_cost_ns);
	struct watch_state state = watch_state(kernel->watch);
	usage->kernel_ns = account_for_events(kernel, &state) * usage->record_cost_ns;
	kernel->state = state;
	account_for_measuring(kernel, seconds);
}

void kernel_points_warn(const struct kernel_points *kernel, struct warnings *warnings)
{
	const struct watch_state *state = &kernel->state;
	if (state->is_refused)
		warnings_add(warnings,
		             "%s. Without it, threads measure their own CPU time, page faults and "
		             "bytes to and from storage; a wait for a lock, the disk, the network "
		             "or a sleep gets no name, nor does whoever held them up",
		             state->refusal.message);
	for (enum tap_source source = 0; source < TAP_SOURCE_COUNT; source++) {
		if (state->missing & 1 << source)
			warnings_add(warnings, "this kernel lacks the tracepoints for %s",
			             tap_source_name(source));
	}
	listener_warn(state->lost, warnings);
}

void kernel_points_report(const struct kernel_points *kernel, struct instrumentation *out)
{
	for (enum tap_source source = 0; source < TAP_SOURCE_COUNT; source++)
		out->kernel_events += kernel->state.counts.messages[source];
	out->kernel_events_lost = kernel->state.lost;
}
