#include "assemble/kernel/timelines.h"

#include "assemble/kernel/thread_state.h"
#include "base/map.h"

#define PROCESSORS_MAX 8192

struct timelines {
	VEC(struct thread_state *) threads;
	struct map index; /* from (0, tid), and from (pid, inner tid) */
	VEC(struct processor *) processors;

	uint64_t window; /* its number */
	bool is_open;
	int64_t opened_ns, latest_ns;
	unsigned sources;
};

struct timelines *timelines_new(void)
{
	return NEW(struct timelines, 1);
}

static void forget_processors(struct timelines *timelines)
{
	vec_for_each(processor, &timelines->processors)
		free(*processor);
	vec_free(&timelines->processors);
}

static void thread_free(struct thread_state *state)
{
	timeline_free(&state->timeline);
	free(state);
}

void timelines_free(struct timelines *timelines)
{
	if (!timelines)
		return;
	vec_for_each(state, &timelines->threads)
		thread_free(*state);
	vec_free(&timelines->threads);
	map_free(&timelines->index);
	forget_processors(timelines);
	free(timelines);
}

void timelines_open_window(struct timelines *timelines, int64_t start_ns, unsigned sources)
{
	timelines_close_window(timelines, timelines->latest_ns);
	timelines->window++;
	timelines->is_open = sources & SOURCE_SCHEDULING;
	timelines->opened_ns = start_ns;
	timelines->sources = sources;
}

static void flush(struct timelines *timelines, int64_t now_ns, bool only_running)
{
	vec_for_each(state, &timelines->threads) {
		if (timelines->is_open && (*state)->window == timelines->window)
			thread_state_flush(*state, now_ns, only_running);
	}
}

void timelines_close_window(struct timelines *timelines, int64_t end_ns)
{
	flush(timelines, end_ns, false);
	forget_processors(timelines);
	timelines->is_open = false;
}

void timelines_advance(struct timelines *timelines, int64_t now_ns)
{
	flush(timelines, now_ns, true);
}

static void index_thread(struct timelines *timelines, uint32_t index)
{
	struct task task = timelines->threads.items[index]->timeline.task;
	map_set(&timelines->index, 0, task.tid, index);
	if (task.pid && task.inner_tid)
		map_set(&timelines->index, task.pid, task.inner_tid, index);
}

/* NULL if it is not followed. */
static struct thread_state *state_of(struct timelines *timelines, struct task task)
{
	if (!task.is_followed || !task.tid)
		return NULL;
	uint32_t index = map_get_or_add(&timelines->index, 0, task.tid, timelines->threads.count);
	if (index == timelines->threads.count)
		vec_push(&timelines->threads, NEW(struct thread_state, 1));
	struct thread_state *state = timelines->threads.items[index];

	struct task known = state->timeline.task;
	task.name = task.name ?: known.name;
	task.pid = task.pid ?: known.pid;
	task.inner_tid = task.inner_tid ?: known.inner_tid;
	state->timeline.task = task;
	if (task.pid != known.pid || task.inner_tid != known.inner_tid)
		index_thread(timelines, index);
	if (state->window != timelines->window)
		thread_state_enter_window(state, timelines->window, timelines->opened_ns,
		                          timelines->sources);
	return state;
}

static struct processor *processor_at(struct timelines *timelines, uint32_t cpu)
{
	cpu %= PROCESSORS_MAX;
	while (timelines->processors.count <= cpu)
		vec_push(&timelines->processors, NULL);
	struct processor **processor = &timelines->processors.items[cpu];
	*processor = *processor ?: NEW(struct processor, 1);
	return *processor;
}

/* In a PID namespace, a thread that exits has given up its ids before its last switch. */
static void see_off(struct timelines *timelines, const struct kernel_event *event)
{
	struct kernel_event last = *event;
	last.task = processor_occupant(processor_at(timelines, event->cpu));
	last.rest = REST_DEAD;
	struct thread_state *state = state_of(timelines, last.task);
	if (state)
		thread_state_apply(state, &last);
}

void timelines_add(struct timelines *timelines, const struct kernel_event *event)
{
	if (!timelines->is_open || event->time_ns < timelines->opened_ns)
		return;
	timelines->latest_ns = MAX(timelines->latest_ns, event->time_ns);
	struct thread_state *state = state_of(timelines, event->task);
	if (state)
		thread_state_apply(state, event);
	if (event->type != KERNEL_SWITCH)
		return;

	if (event->task.is_followed && !event->task.tid)
		see_off(timelines, event);
	struct processor *processor = processor_at(timelines, event->cpu);
	processor_switch(processor, event);
	struct thread_state *next = state_of(timelines, event->other);
	if (next)
		thread_state_resume(next, event->time_ns, processor,
		                    processor_at(timelines, next->cpu));
}

struct timeline *timelines_find(const struct timelines *timelines, int32_t pid, int32_t tid)
{
	uint32_t index = map_get(&timelines->index, pid, tid);
	if (index == MAP_MISSING)
		index = map_get(&timelines->index, 0, tid);
	if (index == MAP_MISSING)
		return NULL;
	struct timeline *timeline = &timelines->threads.items[index]->timeline;
	return pid && timeline->task.pid && timeline->task.pid != pid ? NULL : timeline;
}

/* Returns the bytes that are left. */
static size_t forget_before(struct timelines *timelines, int64_t before_ns)
{
	size_t bytes = 0;
	size_t kept = 0;
	vec_for_each(each, &timelines->threads) {
		struct thread_state *state = *each;
		bytes += timeline_forget(&state->timeline, before_ns);
		bool is_waiting = timelines->is_open && state->window == timelines->window &&
		                  state->blockage.rest != REST_DEAD;
		if (state->since_ns < before_ns && !is_waiting)
			thread_free(state);
		else
			timelines->threads.items[kept++] = state;
	}
	if (kept < timelines->threads.count) {
		timelines->threads.count = kept;
		map_clear(&timelines->index);
		for (uint32_t i = 0; i < kept; i++)
			index_thread(timelines, i);
	}
	return bytes;
}

void timelines_forget(struct timelines *timelines, int64_t before_ns, size_t max_bytes)
{
	while (forget_before(timelines, before_ns) > max_bytes && before_ns < timelines->latest_ns)
		before_ns += (timelines->latest_ns - before_ns + 3) / 4;
}
