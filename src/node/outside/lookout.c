#include "node/outside/lookout.h"

#include <math.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "node/hunt/hunter.h"
#include "node/kernel/costs.h"
#include "node/kernel/listener.h"
#include "node/outside/allowance.h"
#include "node/record_cost.h"
#include "node/timebase.h"

#define STATE_SOURCES (SOURCE_SCHEDULING | SOURCE_BLOCK_IO | SOURCE_SYSTEM_CALLS)
#define DRAIN_INTERVAL_NS (5 * NS_PER_MS)
#define NEWS_BYTES_MAX ((size_t)64 << 20)
#define KEPT_NS (10 * NS_PER_S)
#define KEPT_BYTES_MAX ((size_t)64 << 20)
#define CUT_PART_MAX 0.01

/* Every processor ticks, so a large host's do so more rarely. None is a round number, with which
 * a program's own timers could keep step. */
#define TICK_MIN_NS 2003000
#define TICK_MAX_NS 10007000
#define TICK_PER_PROCESSOR_NS 251000

struct lookout {
	struct outside_options options;
	int64_t epoch_ns, tick_ns, started_ns;
	double span_cost_ns;
	pthread_t thread;
	bool has_thread;

	/* Guards the rest, but not attaching and detaching, which take milliseconds. */
	pthread_mutex_t lock;
	bool should_stop;
	struct tap *tap;
	struct tap_listener listener;
	struct flows flows;
	struct flow_counts counts_at_opening;
	message_list news;
	size_t news_bytes;
	struct allowance allowance;
	double cores;
	uint64_t windows;
	struct lookout_totals totals;
};

static int64_t now_ns(const struct lookout *lookout)
{
	return lookout->epoch_ns + monotonic_ns();
}

static void keep_news(struct lookout *lookout, const struct tap_message *message, size_t size)
{
	if (lookout->news_bytes > NEWS_BYTES_MAX && message->type == TAP_STACK) {
		lookout->totals.lost++;
		return;
	}
	lookout->news_bytes += size;
	vec_push(&lookout->news, memory_duplicate(message, 1, size));
}

/* The tracepoints for page faults would cost every process on the host. A tick that has met one
 * stands for the time since the last. */
static void add_fault(struct lookout *lookout, struct tap_message tick)
{
	tick.type = TAP_FAULT;
	tick.time_ns -= lookout->tick_ns;
	listener_receive(&lookout->listener, &tick);
	tick.type = TAP_FAULT_END;
	tick.time_ns += lookout->tick_ns;
	listener_receive(&lookout->listener, &tick);
}

static void restart_flows_after_loss(struct lookout *lookout, uint64_t lost_before, int64_t ns)
{
	if (lookout->listener.lost == lost_before || !lookout->listener.sources)
		return;
	flows_close_window(&lookout->flows, ns);
	flows_open_window(&lookout->flows, ns);
}

static void receive(void *context, const struct tap_message *message)
{
	struct lookout *lookout = context;
	const struct tap_stack *stack = (const struct tap_stack *)message;
	int64_t time_ns = lookout->listener.epoch_ns + (int64_t)message->time_ns;
	uint64_t lost_before = lookout->listener.lost;
	if (message->type == TAP_STACK)
		keep_news(lookout, message, offsetof(struct tap_stack, bytes) + stack->length);
	else if (message->type == TAP_FORK || message->type == TAP_EXEC)
		keep_news(lookout, message, sizeof(*message));
	else
		listener_receive(&lookout->listener, message);
	if (message->type == TAP_STACK && stack->is_in_fault)
		add_fault(lookout, *message);

	restart_flows_after_loss(lookout, lost_before, time_ns);
	if (lookout->listener.sources && time_ns >= lookout->flows.opened_ns)
		flows_add(&lookout->flows, message, time_ns);
}

static void drain(struct lookout *lookout)
{
	int64_t began_ns = now_ns(lookout);
	tap_drain(lookout->tap);
	uint64_t lost_before = lookout->listener.lost;
	listener_catch_up(&lookout->listener, began_ns, now_ns(lookout), tap_losses(lookout->tap));
	restart_flows_after_loss(lookout, lost_before, now_ns(lookout));
}

/* Returns what has been spent since the last time, in seconds of the budget. */
static double count_costs(struct lookout *lookout)
{
	struct lookout_totals *totals = &lookout->totals;
	struct lookout_totals before = *totals;
	struct tap_counts counts = tap_count(lookout->tap);
	totals->cost_ns = costs_of_all(&counts, lookout->windows) * lookout->span_cost_ns;
	totals->bytes = (double)counts.bytes;
	totals->messages = 0;
	for (size_t source = 0; source < TAP_OUTSIDE_SOURCE_COUNT; source++)
		totals->messages += counts.messages[source];
	totals->elapsed_ns = now_ns(lookout) - lookout->started_ns;
	if (lookout->listener.sources)
		totals->watched_ns += totals->elapsed_ns - before.elapsed_ns;

	double cpu_ns_per_s = lookout->options.cpu_share * fmax(lookout->cores, 1) * NS_PER_S;
	return fmax((totals->cost_ns - before.cost_ns) / cpu_ns_per_s,
	            (totals->bytes - before.bytes) / lookout->options.bytes_per_s);
}

static void open_window(struct lookout *lookout)
{
	struct error err;
	pthread_mutex_unlock(&lookout->lock);
	int rc = tap_attach(lookout->tap, TAP_WINDOW_SOURCES, &err);
	pthread_mutex_lock(&lookout->lock);
	if (rc) {
		lookout->totals.failure = rc;
		lookout->totals.why = err;
		return;
	}
	lookout->windows++;
	lookout->counts_at_opening = lookout->flows.counts;
	listener_open(&lookout->listener, now_ns(lookout), STATE_SOURCES);
	flows_open_window(&lookout->flows, lookout->listener.whole_until_ns);
}

static void close_window(struct lookout *lookout)
{
	listener_close(&lookout->listener);
	flows_close_window(&lookout->flows, lookout->listener.whole_until_ns);
	struct flow_counts now = lookout->flows.counts, before = lookout->counts_at_opening;
	if ((double)(now.cut - before.cut) >
	    CUT_PART_MAX * (double)(now.admitted - before.admitted))
		allowance_widen(&lookout->allowance);
	pthread_mutex_unlock(&lookout->lock);
	tap_detach_sources(lookout->tap, TAP_WINDOW_SOURCES);
	pthread_mutex_lock(&lookout->lock);
}

static void tend(struct lookout *lookout)
{
	drain(lookout);
	double spent_s = count_costs(lookout);
	enum window_phase phase = allowance_step(&lookout->allowance, now_ns(lookout),
	                                         lookout->options.hunter ? 0 : spent_s,
	                                         lookout->flows.admitted_count > 0);
	lookout->flows.weight = allowance_weight(&lookout->allowance);
	if (phase == WINDOW_CLOSED && lookout->listener.sources)
		close_window(lookout);
	else if (phase != WINDOW_CLOSED && !lookout->listener.sources)
		open_window(lookout);
}

static void *keep_watch(void *context)
{
	struct lookout *lookout = context;
	pthread_mutex_lock(&lookout->lock);
	while (!lookout->should_stop && !lookout->totals.failure) {
		tend(lookout);
		pthread_mutex_unlock(&lookout->lock);
		sleep_ns(DRAIN_INTERVAL_NS);
		pthread_mutex_lock(&lookout->lock);
	}
	pthread_mutex_unlock(&lookout->lock);
	return NULL;
}

static struct flows flows_for(const struct outside_options *options)
{
	struct timespec jiffy = { 0 };
	clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy);
	struct flows flows = {
		.jiffy_ns = jiffy.tv_nsec,
		.hunted_ns = options->hunter ? hunter_threshold_ns(options->hunter) : 0,
		.types.kept_per_s = options->requests_per_s,
	};
	if (getrandom(&flows.seed, sizeof(flows.seed), GRND_NONBLOCK) != sizeof(flows.seed))
		flows.seed = hash_pair(unix_ns(), getpid());
	return flows;
}

int lookout_open(const struct outside_options *options, struct lookout **out, struct error *err)
{
	struct lookout *lookout = NEW(struct lookout, 1);
	pthread_mutex_init(&lookout->lock, NULL);
	lookout->options = *options;
	lookout->epoch_ns = unix_ns() - monotonic_ns();
	int64_t tick_ns = sysconf(_SC_NPROCESSORS_ONLN) * TICK_PER_PROCESSOR_NS;
	lookout->tick_ns = MIN(MAX(tick_ns, TICK_MIN_NS), TICK_MAX_NS);
	lookout->span_cost_ns = record_cost_measure_ns(timebase_best_clock());
	lookout->flows = flows_for(options);
	lookout->listener = listener_new(lookout->epoch_ns);
	int rc = tap_open_outside(receive, lookout, lookout->tick_ns, &lookout->tap, err);
	if (rc) {
		lookout_close(lookout);
		return rc;
	}
	*out = lookout;
	return 0;
}

int lookout_start(struct lookout *lookout, struct error *err)
{
	int rc = tap_attach(lookout->tap, 1 << TAP_FAMILY, err);
	if (rc)
		return rc;
	lookout->started_ns = now_ns(lookout);
	lookout->allowance = allowance_start(lookout->started_ns);
	pthread_mutex_lock(&lookout->lock);
	tend(lookout);
	pthread_mutex_unlock(&lookout->lock);
	if (lookout->totals.failure)
		return error_set(err, lookout->totals.failure, "%s", lookout->totals.why.message);
	rc = workers_start_quiet(&lookout->thread, keep_watch, lookout, err);
	lookout->has_thread = !rc;
	return rc;
}

static void stop_thread(struct lookout *lookout)
{
	pthread_mutex_lock(&lookout->lock);
	lookout->should_stop = true;
	pthread_mutex_unlock(&lookout->lock);
	if (lookout->has_thread)
		pthread_join(lookout->thread, NULL);
	lookout->has_thread = false;
}

void lookout_close(struct lookout *lookout)
{
	if (!lookout)
		return;
	stop_thread(lookout);
	tap_close(lookout->tap);
	timelines_free(lookout->listener.timelines);
	flows_free(&lookout->flows);
	harvest_free(&(struct harvest){ .news = lookout->news });
	pthread_mutex_destroy(&lookout->lock);
	free(lookout);
}

bool lookout_follow(struct lookout *lookout, pid_t pid)
{
	return tap_follow(lookout->tap, pid);
}

bool lookout_take_order(struct lookout *lookout, struct notice_order *out)
{
	return tap_take_order(lookout->tap, out);
}

int64_t lookout_epoch_ns(const struct lookout *lookout)
{
	return lookout->listener.epoch_ns;
}

int64_t lookout_tick_ns(const struct lookout *lookout)
{
	return lookout->tick_ns;
}

double lookout_event_cost_ns(const struct lookout *lookout)
{
	return (RUN_COST + MESSAGE_COST) * lookout->span_cost_ns;
}

struct harvest lookout_take(struct lookout *lookout, double cores, bool is_last)
{
	if (is_last)
		stop_thread(lookout);
	pthread_mutex_lock(&lookout->lock);
	lookout->cores = cores;
	struct harvest harvest = { .now_ns = now_ns(lookout) };
	timelines_forget(lookout->listener.timelines, harvest.now_ns - KEPT_NS, KEPT_BYTES_MAX);
	drain(lookout);
	if (is_last)
		count_costs(lookout);
	struct flow_counts counts = lookout->flows.counts; /* the end of the run cuts nothing */
	if (is_last && lookout->listener.sources)
		close_window(lookout);
	timelines_advance(lookout->listener.timelines, lookout->listener.whole_until_ns);

	harvest.yield = flows_take(&lookout->flows, harvest.now_ns);
	harvest.news = lookout->news;
	lookout->news = (message_list){ 0 };
	lookout->news_bytes = 0;
	harvest.totals = lookout->totals;
	harvest.totals.lost += lookout->listener.lost;
	harvest.totals.counts = counts;
	harvest.totals.has_too_many_types = lookout->flows.types.has_overflowed;
	pthread_mutex_unlock(&lookout->lock);
	return harvest;
}

void harvest_free(struct harvest *harvest)
{
	yield_free(&harvest->yield);
	vec_for_each(message, &harvest->news)
		free(*message);
	vec_free(&harvest->news);
}

struct lookout_view lookout_lend(struct lookout *lookout)
{
	pthread_mutex_lock(&lookout->lock);
	return (struct lookout_view){ lookout->listener.timelines, &lookout->flows };
}

void lookout_take_back(struct lookout *lookout)
{
	pthread_mutex_unlock(&lookout->lock);
}
