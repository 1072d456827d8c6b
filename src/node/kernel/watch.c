#include "node/kernel/watch.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/workers.h"
#include "node/kernel/listener.h"

#define DRAIN_INTERVAL_NS (5 * NS_PER_MS)
#define IDLE_INTERVAL_NS (20 * NS_PER_MS)
#define KEPT_NS (10 * NS_PER_S)
#define KEPT_BYTES_MAX ((size_t)32 << 20)

_Static_assert(1 << TAP_SCHEDULING == SOURCE_SCHEDULING &&
                       1 << TAP_PAGE_FAULTS == SOURCE_PAGE_FAULTS,
               "sets of sources are passed on as they are");

struct kernel_watch {
	pthread_t thread;
	bool has_thread;

	/* Guards the rest, but not attaching and detaching, which take milliseconds. */
	pthread_mutex_t lock;
	bool should_stop;
	struct watch_orders orders;
	pid_list pids;
	struct watch_state state;
	struct tap *tap;
	struct tap_listener listener;
	int64_t epoch_ns;
	int64_t changed_ns, counted_ns; /* when a window last began or ended, and was counted */
};

static int64_t now_ns(const struct kernel_watch *watch)
{
	return watch->epoch_ns + monotonic_ns();
}

static void drain(struct kernel_watch *watch)
{
	int64_t began_ns = now_ns(watch);
	tap_drain(watch->tap);
	listener_catch_up(&watch->listener, began_ns, now_ns(watch), tap_losses(watch->tap));
	for (size_t source = 0; source < TAP_SOURCE_COUNT; source++) {
		if (watch->listener.sources & 1 << source)
			watch->state.on_ns[source] += began_ns - watch->counted_ns;
	}
	watch->counted_ns = began_ns;
}

/* Returns whether any is new. */
static bool follow_all(struct kernel_watch *watch)
{
	bool any_new = false;
	vec_for_each(pid, &watch->pids)
		any_new |= tap_follow(watch->tap, *pid);
	watch->pids.count = 0;
	return any_new;
}

static void open_window(struct kernel_watch *watch, unsigned sources)
{
	struct error err;
	pthread_mutex_unlock(&watch->lock);
	int rc = tap_attach(watch->tap, sources, &err);
	pthread_mutex_lock(&watch->lock);
	if (rc) {
		watch->state.is_refused = true;
		watch->state.refusal = err;
		return;
	}
	watch->changed_ns = watch->counted_ns = now_ns(watch);
	watch->state.windows++;
	listener_open(&watch->listener, watch->changed_ns, sources);
}

static void close_window(struct kernel_watch *watch)
{
	listener_close(&watch->listener);
	watch->changed_ns = now_ns(watch);
	pthread_mutex_unlock(&watch->lock);
	tap_detach(watch->tap);
	pthread_mutex_lock(&watch->lock);
}

static void tend(struct kernel_watch *watch)
{
	struct watch_orders orders = watch->orders;
	unsigned wanted = orders.sources & tap_sources(watch->tap);
	unsigned attached = watch->listener.sources;
	if (attached)
		drain(watch);
	/* Nothing is known of a newcomer's past. */
	if (follow_all(watch) && attached)
		listener_open(&watch->listener, now_ns(watch), attached);

	int64_t lasted_ns = now_ns(watch) - watch->changed_ns;
	int64_t pause_ns = (orders.window_ns << orders.sample_shift) - orders.window_ns;
	if (attached && (wanted != attached || (pause_ns && lasted_ns >= orders.window_ns)))
		close_window(watch);
	else if (!attached && wanted && lasted_ns >= pause_ns)
		open_window(watch, wanted);
}

static void *keep_watch(void *context)
{
	struct kernel_watch *watch = context;
	struct tap *tap = NULL;
	struct error err = { 0 };
	tap_open(listener_receive, &watch->listener, &tap, &err);

	pthread_mutex_lock(&watch->lock);
	watch->tap = tap;
	watch->state = (struct watch_state){
		.is_refused = !tap,
		.refusal = err,
		.missing = tap ? ~tap_sources(tap) : 0,
	};
	while (!watch->should_stop && !watch->state.is_refused) {
		tend(watch);
		int64_t interval_ns =
			watch->listener.sources ? DRAIN_INTERVAL_NS : IDLE_INTERVAL_NS;
		pthread_mutex_unlock(&watch->lock);
		sleep_ns(interval_ns);
		pthread_mutex_lock(&watch->lock);
	}
	pthread_mutex_unlock(&watch->lock);
	return NULL;
}

struct kernel_watch *watch_start(int64_t epoch_ns)
{
	struct kernel_watch *watch = NEW(struct kernel_watch, 1);
	pthread_mutex_init(&watch->lock, NULL);
	watch->epoch_ns = epoch_ns;
	watch->listener = listener_new(epoch_ns);
	struct error err;
	watch->has_thread = !workers_start_quiet(&watch->thread, keep_watch, watch, &err);
	if (!watch->has_thread)
		watch->state = (struct watch_state){ .is_refused = true, .refusal = err };
	return watch;
}

void watch_stop(struct kernel_watch *watch)
{
	if (!watch)
		return;
	pthread_mutex_lock(&watch->lock);
	watch->should_stop = true;
	pthread_mutex_unlock(&watch->lock);
	if (watch->has_thread)
		pthread_join(watch->thread, NULL);
	tap_close(watch->tap);
	timelines_free(watch->listener.timelines);
	vec_free(&watch->pids);
	pthread_mutex_destroy(&watch->lock);
	free(watch);
}

void watch_order(struct kernel_watch *watch, struct watch_orders orders)
{
	pthread_mutex_lock(&watch->lock);
	watch->orders = orders;
	pthread_mutex_unlock(&watch->lock);
}

void watch_follow(struct kernel_watch *watch, const pid_list *pids)
{
	pthread_mutex_lock(&watch->lock);
	watch->pids.count = 0;
	vec_for_each(pid, pids)
		vec_push(&watch->pids, *pid);
	pthread_mutex_unlock(&watch->lock);
}

void watch_unfollow(struct kernel_watch *watch, pid_t pid)
{
	pthread_mutex_lock(&watch->lock);
	size_t kept = 0;
	vec_for_each(awaited, &watch->pids) {
		if (*awaited != pid)
			watch->pids.items[kept++] = *awaited;
	}
	watch->pids.count = kept;
	if (watch->tap)
		tap_unfollow(watch->tap, pid);
	pthread_mutex_unlock(&watch->lock);
}

struct watch_state watch_state(struct kernel_watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	struct watch_state state = watch->state;
	state.lost = watch->listener.lost;
	if (watch->tap)
		state.counts = tap_count(watch->tap);
	pthread_mutex_unlock(&watch->lock);
	return state;
}

void watch_weave(struct kernel_watch *watch, struct trace_set *set, double event_cost_ns)
{
	struct timelines *timelines = watch->listener.timelines;
	pthread_mutex_lock(&watch->lock);
	if (watch->listener.sources)
		drain(watch);
	timelines_advance(timelines, watch->listener.whole_until_ns);
	weave(timelines, set, event_cost_ns);
	timelines_forget(timelines, now_ns(watch) - KEPT_NS, KEPT_BYTES_MAX);
	pthread_mutex_unlock(&watch->lock);
}
