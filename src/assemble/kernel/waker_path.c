#include "assemble/kernel/waker_path.h"

#define STEPS_MAX 4096 /* which also ends any cycle that skewed times may make */
#define HOLDERS_MAX 16

bool stretch_has_waker(const struct stretch *stretch)
{
	return stretch->blocker.tid && stretch->wait != WAIT_RUNQUEUE;
}

/* The earliest ends up on top. Returns false if nothing is known of the waker. */
static bool push_waker(struct waker_path *path, const struct timelines *timelines,
                       const struct stretch *blocked, struct period period)
{
	const struct timeline *waker = timelines_find(timelines, 0, blocked->blocker.tid);
	if (!waker || !stretch_has_waker(blocked))
		return false;
	size_t first = path->pending.count;
	timeline_for_each_stretch(each, waker, period)
		vec_push(&path->pending,
		         (struct leg){ waker, each, period_within(each->period, period) });

	struct leg *legs = path->pending.items;
	for (size_t low = first, high = path->pending.count; low + 1 < high; low++, high--) {
		struct leg swapped = legs[low];
		legs[low] = legs[high - 1];
		legs[high - 1] = swapped;
	}
	return path->pending.count > first;
}

/* A server's thread that waits between requests holds nobody up. */
static bool is_idle(const struct leg *leg)
{
	int64_t middle_ns = leg->period.start_ns + period_ns(leg->period) / 2;
	return leg->thread->visits.count && !leg->stretch->is_running &&
	       (leg->stretch->wait == WAIT_NETWORK || leg->stretch->wait == WAIT_SLEEP) &&
	       !timeline_visit_at(leg->thread, middle_ns);
}

void waker_path_find(struct waker_path *path, const struct timelines *timelines,
                     const struct stretch *blocked, struct period period)
{
	path->legs.count = path->pending.count = 0;
	push_waker(path, timelines, blocked, period);
	for (size_t steps = 0; path->pending.count; steps++) {
		struct leg leg = path->pending.items[--path->pending.count];
		bool goes_on = leg.stretch->wait == WAIT_LOCK && steps < STEPS_MAX &&
		               push_waker(path, timelines, leg.stretch, leg.period);
		if (!goes_on)
			vec_push(&path->legs, leg);
	}
}

void waker_path_free(struct waker_path *path)
{
	vec_free(&path->legs);
	vec_free(&path->pending);
}

struct holder {
	const struct leg *longest;
	int64_t total_ns;
};

const struct leg *waker_path_holder(const struct waker_path *path)
{
	struct holder holders[HOLDERS_MAX] = { 0 };
	const struct holder *best = holders;
	vec_for_each(leg, &path->legs) {
		struct holder *holder = holders;
		while (holder < holders + HOLDERS_MAX && holder->longest &&
		       holder->longest->thread != leg->thread)
			holder++;
		if (holder == holders + HOLDERS_MAX || is_idle(leg))
			continue;
		if (!holder->longest || period_ns(leg->period) > period_ns(holder->longest->period))
			holder->longest = leg;
		holder->total_ns += period_ns(leg->period);
		best = holder->total_ns > best->total_ns ? holder : best;
	}
	return best->longest;
}
