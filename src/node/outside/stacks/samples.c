#include "node/outside/stacks/samples.h"

#include "base/units.h"

#define FRAMES_MAX 1500000
#define LAST_SAMPLES_KEPT 64
#define COPYING_MAX_NS NS_PER_MS /* from a call's stack to its message */

static void forget_first(struct samples *samples, struct sample_log *log, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		samples->frame_count -= log->samples.items[i].stack.depth;
		free(log->samples.items[i].stack.frames);
	}
	vec_remove_first(&log->samples, count);
	if (log->samples.count)
		return;
	registry_remove(&samples->logs, registry_key(log->tid));
	vec_free(&log->samples);
	free(log);
}

void samples_free(struct samples *samples)
{
	registry_for_each(struct sample_log, log, &samples->logs)
		forget_first(samples, log, log->samples.count);
	registry_free(&samples->logs);
}

void samples_add(struct samples *samples, pid_t tid, struct stack_sample sample)
{
	struct sample_log *log = registry_get(&samples->logs, registry_key(tid));
	if (!log) {
		log = NEW(struct sample_log, 1);
		log->tid = tid;
		registry_put(&samples->logs, registry_key(tid), log);
	}
	if (log->samples.count)
		sample.time_ns = MAX(sample.time_ns, vec_last(&log->samples)->time_ns);
	vec_push(&log->samples, sample);
	samples->frame_count += sample.stack.depth;
}

static size_t count_before(const struct sample_log *log, int64_t time_ns)
{
	size_t low = 0;
	for (size_t high = log->samples.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (log->samples.items[middle].time_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void samples_forget(struct samples *samples, int64_t before_ns, const struct map *kept)
{
	bool are_too_many = samples->frame_count > FRAMES_MAX;
	registry_for_each(struct sample_log, log, &samples->logs) {
		size_t count = log->samples.count;
		size_t gone = MAX(count_before(log, before_ns), are_too_many ? count / 2 : 0);
		if (map_get(kept, log->tid, 0) != MAP_MISSING)
			gone = MIN(gone, count - MIN(count, LAST_SAMPLES_KEPT));
		forget_first(samples, log, gone);
	}
}

const struct sample_log *samples_of(const struct samples *samples, pid_t tid)
{
	return registry_get(&samples->logs, registry_key(tid));
}

const struct stack_sample *samples_of_call(const struct samples *samples, pid_t tid,
                                           int64_t sent_ns)
{
	const struct sample_log *log = samples_of(samples, tid);
	for (size_t i = log ? count_before(log, sent_ns + 1) : 0; i--;) {
		const struct stack_sample *sample = &log->samples.items[i];
		if (sent_ns - sample->time_ns > COPYING_MAX_NS)
			break;
		if (sample->occasion == TAP_ON_CALLING)
			return sample;
	}
	return NULL;
}

size_t stack_innermost_own(const struct named_stack *stack)
{
	for (size_t i = stack->depth; i--;) {
		if (stack->frames[i].is_own)
			return i;
	}
	return stack->depth;
}

/* A stack is copied just before its thread leaves, so time that is stolen then is not the wait. */
static int64_t resumed_ns(const struct timeline *thread, struct period from_leaving)
{
	if (!thread)
		return from_leaving.end_ns;
	timeline_for_each_stretch(each, thread, from_leaving) {
		bool follows_theft = each > thread->stretches.items && each[-1].is_stolen;
		if (each->is_running && !follows_theft &&
		    each->period.start_ns > from_leaving.start_ns)
			return each->period.start_ns;
	}
	return from_leaving.end_ns;
}

/* Whether the wait that began at its sample is known to last until then. */
static bool is_off_at(const struct timeline *thread, const struct cover *cover, int64_t time_ns)
{
	const struct stretch *then = timeline_stretch_after(thread, time_ns);
	const struct stretch *at_first = timeline_stretch_after(thread, cover->period.start_ns);
	return cover->period.end_ns > time_ns && then && !then->is_running && at_first &&
	       at_first->period.start_ns <= cover->period.start_ns;
}

/* A tick or a preemption falls at random, and so speaks for the running time around it. The place
 * of a wait does not. */
static bool is_random(const struct stack_sample *sample)
{
	return sample->occasion == TAP_ON_TICK || !sample->system_call;
}

static bool are_in_one_function(const struct named_stack *a, const struct named_stack *b)
{
	size_t own = stack_innermost_own(a);
	return own < a->depth && own == stack_innermost_own(b) && own < b->depth &&
	       a->frames[own].name == b->frames[own].name;
}

/* Shares out the running time between two. */
static void close_gap(struct cover *earlier, struct cover *later, int64_t tick_ns)
{
	later->period.start_ns = MAX(later->period.start_ns, earlier->period.end_ns);
	int64_t gap_ns = later->period.start_ns - earlier->period.end_ns;
	bool are_alike = are_in_one_function(&earlier->sample->stack, &later->sample->stack);
	bool reaches_on = are_alike || is_random(earlier->sample);
	bool reaches_back = are_alike || is_random(later->sample);
	int64_t on_ns = reaches_on ? MIN(reaches_back ? gap_ns / 2 : gap_ns, tick_ns) : 0;
	earlier->period.end_ns += on_ns;
	later->period.start_ns -= reaches_back ? MIN(gap_ns - on_ns, tick_ns) : 0;
}

static void reach_to_ends(cover_list *covers, struct period period, int64_t tick_ns)
{
	struct cover *first = covers->items, *last = vec_last(covers);
	if (is_random(first->sample))
		first->period.start_ns = MAX(first->period.start_ns - tick_ns, period.start_ns);
	if (is_random(last->sample))
		last->period.end_ns = MIN(last->period.end_ns + tick_ns, period.end_ns);
}

void samples_cover(const struct samples *samples, pid_t tid, const struct timeline *thread,
                   struct period period, cover_list *out)
{
	out->count = 0;
	const struct sample_log *log = samples_of(samples, tid);
	size_t end = log ? count_before(log, period.end_ns) : 0;
	size_t first = log ? count_before(log, period.start_ns) : 0;
	/* A thread that is handed work may begin to wait before the other has let go of it. */
	first -= first && log->samples.items[first - 1].occasion == TAP_ON_LEAVING && thread;
	for (size_t i = first; i < end; i++) {
		const struct stack_sample *sample = &log->samples.items[i];
		if (sample->occasion == TAP_ON_CALLING)
			continue;
		struct cover cover = { { sample->time_ns, sample->time_ns }, sample };
		int64_t next_ns = i + 1 < end ? sample[1].time_ns : period.end_ns;
		if (sample->occasion == TAP_ON_LEAVING)
			cover.period.end_ns =
				resumed_ns(thread, (struct period){ sample->time_ns, next_ns });
		if (sample->time_ns < period.start_ns &&
		    !is_off_at(thread, &cover, period.start_ns))
			continue;
		cover.period.start_ns = MAX(cover.period.start_ns, period.start_ns);
		if (out->count)
			close_gap(vec_last(out), &cover, samples->tick_ns);
		vec_push(out, cover);
	}
	if (out->count)
		reach_to_ends(out, period, samples->tick_ns);
}
