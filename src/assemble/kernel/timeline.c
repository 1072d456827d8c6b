#include "assemble/kernel/timeline.h"

#define OVERLAPPING_VISITS_MAX 64 /* as in an event loop */

void timeline_free(struct timeline *timeline)
{
	vec_free(&timeline->stretches);
	vec_free(&timeline->marks);
	vec_free(&timeline->visits);
}

static bool goes_on(const struct stretch *last, const struct stretch *next)
{
	return last->period.end_ns == next->period.start_ns && last->is_running &&
	       next->is_running && last->wait == next->wait &&
	       last->system_call == next->system_call && last->sources == next->sources;
}

void timeline_append(struct timeline *timeline, struct stretch stretch)
{
	if (!period_ns(stretch.period))
		return;
	struct stretch *last = timeline->stretches.count ? vec_last(&timeline->stretches) : NULL;
	if (last && goes_on(last, &stretch)) {
		last->period.end_ns = stretch.period.end_ns;
		last->event_count += stretch.event_count;
	} else {
		vec_push(&timeline->stretches, stretch);
	}
}

void timeline_revise_waits(struct timeline *timeline, int64_t since_ns, enum wait_kind wait,
                           struct task blocker)
{
	for (size_t i = timeline->stretches.count; i-- > 0;) {
		struct stretch *stretch = &timeline->stretches.items[i];
		if (stretch->period.start_ns < since_ns)
			return;
		if (stretch->is_running || stretch->wait == WAIT_RUNQUEUE ||
		    stretch->wait == WAIT_THROTTLED)
			continue;
		stretch->wait = wait;
		stretch->blocker = blocker;
	}
}

void timeline_steal(struct timeline *timeline, int64_t since_ns, int64_t stolen_ns)
{
	const struct stretch *longest = NULL;
	timeline_for_each_stretch(each, timeline, ((struct period){ since_ns, TIME_MAX_NS })) {
		if (!longest || period_ns(each->period) > period_ns(longest->period))
			longest = each;
	}
	if (!longest || !longest->is_running || 2 * period_ns(longest->period) < stolen_ns)
		return;
	size_t index = longest - timeline->stretches.items;
	int64_t margin_ns = MAX((period_ns(longest->period) - stolen_ns) / 2, 1);
	vec_reserve(&timeline->stretches, timeline->stretches.count + 2);
	struct stretch *parts = &timeline->stretches.items[index];
	memmove(parts + 2, parts, (timeline->stretches.count - index) * sizeof(*parts));
	timeline->stretches.count += 2;

	struct period stolen = { parts->period.start_ns + margin_ns,
		                 parts->period.end_ns - margin_ns };
	parts[0].period.end_ns = stolen.start_ns;
	parts[1] = (struct stretch){ stolen, .wait = WAIT_RUNQUEUE, .sources = parts->sources,
		                     .is_stolen = true };
	parts[2].period.start_ns = stolen.end_ns;
	parts[0].event_count /= 2;
	parts[2].event_count -= parts[0].event_count;
}

/* They come nearly in order. */
void timeline_add_visit(struct timeline *timeline, struct visit visit)
{
	vec_push(&timeline->visits, visit);
	struct visit *place = vec_last(&timeline->visits);
	for (; place > timeline->visits.items && place[-1].period.start_ns > visit.period.start_ns;
	     place--)
		place[0] = place[-1];
	*place = visit;
}

/* How many of the items have, at `offset`, a time that is not after `time_ns`. */
static size_t count_until(const void *items, size_t count, size_t size, size_t offset,
                          int64_t time_ns)
{
	size_t low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (*(const int64_t *)((const char *)items + middle * size + offset) <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#define COUNT_UNTIL(vec, member, time_ns)                                                          \
	count_until((vec)->items, (vec)->count, sizeof(*(vec)->items),                             \
	            offsetof(__typeof__(*(vec)->items), member), time_ns)

const struct stretch *timeline_stretch_after(const struct timeline *timeline, int64_t time_ns)
{
	size_t index = COUNT_UNTIL(&timeline->stretches, period.end_ns, time_ns);
	return index < timeline->stretches.count ? &timeline->stretches.items[index] : NULL;
}

const struct mark *timeline_mark_after(const struct timeline *timeline, int64_t time_ns)
{
	size_t index = COUNT_UNTIL(&timeline->marks, time_ns, time_ns);
	return index < timeline->marks.count ? &timeline->marks.items[index] : NULL;
}

const struct visit *timeline_visit_at(const struct timeline *timeline, int64_t time_ns)
{
	size_t begun = COUNT_UNTIL(&timeline->visits, period.start_ns, time_ns);
	for (size_t i = begun; i-- > 0 && begun - i <= OVERLAPPING_VISITS_MAX;) {
		if (timeline->visits.items[i].period.end_ns >= time_ns)
			return &timeline->visits.items[i];
	}
	return NULL;
}

size_t timeline_forget(struct timeline *timeline, int64_t before_ns)
{
	vec_remove_first(&timeline->stretches,
	                 COUNT_UNTIL(&timeline->stretches, period.end_ns, before_ns));
	vec_remove_first(&timeline->marks, COUNT_UNTIL(&timeline->marks, time_ns, before_ns));
	vec_remove_first(&timeline->visits,
	                 COUNT_UNTIL(&timeline->visits, period.start_ns, before_ns));
	return timeline->stretches.count * sizeof(struct stretch) +
	       timeline->marks.count * sizeof(struct mark) +
	       timeline->visits.count * sizeof(struct visit);
}
