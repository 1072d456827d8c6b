#include "assemble/kernel/thread_state.h"

#include "base/units.h"

/* The processor's way out of one fault and into the next has no events. */
#define BETWEEN_FAULTS_NS (2 * NS_PER_US)
#define ENDLESS_FAULT_NS (10 * NS_PER_US) /* the most that one without an end is taken to last */
#define EARLY_WAKE_NS (100 * NS_PER_US)
#define STOLEN_MIN_NS (100 * NS_PER_US)
#define HOG_PART_MIN 0.25

void thread_state_enter_window(struct thread_state *state, uint64_t window, int64_t start_ns,
                               unsigned sources)
{
	*state = (struct thread_state){
		.timeline = state->timeline,
		.window = window,
		.sources = sources,
		.since_ns = MAX(start_ns, state->since_ns),
	};
}

static void end_stretch(struct thread_state *state, int64_t now_ns, enum wait_kind wait,
                        struct task blocker)
{
	struct stretch stretch = {
		.period = { state->since_ns, now_ns },
		.system_call = state->blockage.system_call,
		.blocker = blocker,
		.event_count = state->event_count,
		.wait = wait,
		.sources = state->sources,
		.is_running = state->run == RUN_RUNNING,
	};
	if (wait != WAIT_UNKNOWN)
		timeline_append(&state->timeline, stretch);
	state->since_ns = MAX(state->since_ns, now_ns);
	state->event_count = 0;
}

/* An event has shown that it runs. */
static void end_running(struct thread_state *state, int64_t now_ns, enum wait_kind wait)
{
	bool was_running = state->run == RUN_RUNNING || state->run == RUN_UNSEEN;
	state->run = RUN_RUNNING;
	state->fault_ns = 0;
	end_stretch(state, now_ns, was_running ? wait : WAIT_UNKNOWN, (struct task){ 0 });
}

static enum wait_kind runnable_wait(const struct thread_state *state)
{
	return state->is_throttled ? WAIT_THROTTLED : WAIT_RUNQUEUE;
}

void thread_state_flush(struct thread_state *state, int64_t now_ns, bool only_if_running)
{
	bool may_be_in_fault = state->fault_ns && now_ns - state->fault_ns < NS_PER_MS;
	if (state->run == RUN_RUNNING && !(only_if_running && may_be_in_fault))
		end_running(state, now_ns, WAIT_CPU);
	else if (state->run == RUN_RUNNABLE && !only_if_running)
		end_stretch(state, now_ns, runnable_wait(state), (struct task){ 0 });
	else if (state->run == RUN_BLOCKED && !only_if_running)
		end_stretch(state, now_ns, blockage_wait(state->blockage), (struct task){ 0 });
}

/* A stop, as for a stack sample, makes a call with a timeout go on under another name. */
static const struct symbol *call_in(struct thread_state *state, const struct kernel_event *event)
{
	if (event->system_call == SYMBOL("restart_syscall"))
		return state->latest_call ?: event->system_call;
	state->latest_call = event->system_call ?: state->latest_call;
	return event->system_call;
}

static void learn_blockage(struct thread_state *state, const struct kernel_event *event)
{
	struct blockage *blockage = &state->blockage;
	blockage->system_call = call_in(state, event) ?: blockage->system_call;
	blockage->rest = event->rest;
	blockage->waker = WAKER_UNKNOWN;
	blockage->is_signalled = false;
	blockage->is_in_io_wait = event->is_in_io_wait;
	blockage->is_in_fault = event->is_in_fault;
}

/* A thread's CPU clock stands still while a hypervisor has taken its processor away. */
static void find_stolen_time(struct thread_state *state, const struct kernel_event *event)
{
	int64_t stolen_ns =
		(event->time_ns - state->resumed_ns) - (event->cpu_clock_ns - state->cpu_clock_ns);
	if (state->resumed_ns && state->cpu_clock_ns && event->cpu_clock_ns &&
	    stolen_ns >= STOLEN_MIN_NS)
		timeline_steal(&state->timeline, state->resumed_ns, stolen_ns);
	state->cpu_clock_ns = event->cpu_clock_ns;
	state->resumed_ns = 0;
}

/* A stop, as for a stack sample, wakes a waiting thread, which then goes back to its wait. */
static void note_start_of_wait(struct thread_state *state, const struct kernel_event *event)
{
	const struct symbol *call = state->blockage.system_call;
	if (event->rest == REST_RUNNABLE)
		return;
	if (event->rest == REST_STOPPED) {
		state->was_stopped_in_wait = call && call == state->waited_in;
		return;
	}
	if (!state->was_stopped_in_wait || call != state->waited_in)
		state->wait_began_ns = event->time_ns;
	state->was_stopped_in_wait = false;
	state->waited_in = call;
}

static void leave(struct thread_state *state, const struct kernel_event *event)
{
	bool is_in_fault = state->fault_ns && event->rest == REST_UNINTERRUPTIBLE &&
	                   !event->system_call && event->time_ns - state->fault_ns < NS_PER_MS;
	end_running(state, event->time_ns, is_in_fault ? WAIT_PAGE_FAULT : WAIT_CPU);
	find_stolen_time(state, event);
	learn_blockage(state, event);
	note_start_of_wait(state, event);
	state->blockage.is_in_fault |= is_in_fault;
	state->run = event->rest == REST_RUNNABLE ? RUN_RUNNABLE : RUN_BLOCKED;
	state->is_throttled = event->is_throttled;
	state->cpu = event->cpu;
}

static void wake(struct thread_state *state, const struct kernel_event *event)
{
	if (state->run == RUN_RUNNING || state->run == RUN_RUNNABLE) {
		state->early_wake_ns = event->time_ns;
		return;
	}
	if (state->run == RUN_UNSEEN) {
		learn_blockage(state, event);
		state->cpu_clock_ns = event->cpu_clock_ns;
	}
	state->blockage.waker = event->waker;
	state->blockage.is_signalled = event->is_signalled;
	state->run = RUN_BLOCKED;
	enum wait_kind wait = blockage_wait(state->blockage);
	struct task blocker = event->waker == WAKER_THREAD ? event->other : (struct task){ 0 };
	if (wait != WAIT_UNKNOWN && state->wait_began_ns)
		timeline_revise_waits(&state->timeline, state->wait_began_ns, wait, blocker);
	end_stretch(state, event->time_ns, wait, blocker);
	state->run = RUN_RUNNABLE;
	state->is_throttled = event->is_throttled;
}

static struct task hog_of(struct period wait, const struct processor *processor,
                          const struct processor *former)
{
	struct turn here = processor_busiest(processor, wait);
	struct turn there = former == processor ? here : processor_busiest(former, wait);
	struct turn hog = period_ns(there.period) > period_ns(here.period) ? there : here;
	return (double)period_ns(hog.period) >= HOG_PART_MIN * (double)period_ns(wait)
	               ? hog.task
	               : (struct task){ 0 };
}

/* When one thread uses up the quota, those in the queue behind it are throttled with no event. */
static void end_runnable(struct thread_state *state, int64_t now_ns,
                         const struct processor *processor, const struct processor *former)
{
	int64_t throttled_ns = state->is_throttled ? state->since_ns : now_ns;
	if (processor->throttled_pid == state->timeline.task.pid &&
	    processor->throttled_ns > state->since_ns)
		throttled_ns = MIN(throttled_ns, processor->throttled_ns);
	struct period queued = { state->since_ns, throttled_ns };
	end_stretch(state, throttled_ns, WAIT_RUNQUEUE, hog_of(queued, processor, former));
	end_stretch(state, now_ns, WAIT_THROTTLED, (struct task){ 0 });
}

void thread_state_resume(struct thread_state *state, int64_t now_ns,
                         const struct processor *processor, const struct processor *former)
{
	bool was_woken_early =
		state->run == RUN_BLOCKED && state->since_ns - state->early_wake_ns < EARLY_WAKE_NS;
	if (state->run == RUN_RUNNABLE || was_woken_early)
		end_runnable(state, now_ns, processor, former);
	else
		end_stretch(state, now_ns, WAIT_UNKNOWN, (struct task){ 0 });
	state->run = RUN_RUNNING;
	state->resumed_ns = now_ns;
	state->early_wake_ns = 0;
	state->event_count++;
	/* Without their events, nothing would say that it has returned. */
	if (!(state->sources & SOURCE_SYSTEM_CALLS))
		state->blockage.system_call = NULL;
}

static void add_mark(struct thread_state *state, struct mark mark)
{
	struct timeline *timeline = &state->timeline;
	if (timeline->marks.count)
		mark.time_ns = MAX(mark.time_ns, vec_last(&timeline->marks)->time_ns);
	vec_push(&timeline->marks, mark);
}

static void count(struct thread_state *state, int64_t time_ns, enum span_metric metric,
                  int64_t amount)
{
	if (metric != METRIC_COUNT && amount > 0)
		add_mark(state, (struct mark){ time_ns, amount, .metric = metric });
}

static bool has_just_faulted(const struct thread_state *state, int64_t now_ns)
{
	if (state->fault_ns)
		return now_ns - state->fault_ns <= ENDLESS_FAULT_NS;
	const struct timeline *timeline = &state->timeline;
	return timeline->stretches.count &&
	       vec_last(&timeline->stretches)->wait == WAIT_PAGE_FAULT &&
	       now_ns - vec_last(&timeline->stretches)->period.end_ns <= BETWEEN_FAULTS_NS;
}

static void begin_fault(struct thread_state *state, int64_t now_ns)
{
	state->blockage.system_call = NULL;
	end_running(state, now_ns, has_just_faulted(state, now_ns) ? WAIT_PAGE_FAULT : WAIT_CPU);
	state->fault_ns = now_ns;
	count(state, now_ns, METRIC_PAGE_FAULTS, 1);
}

static void ask_disk(struct thread_state *state, const struct kernel_event *event)
{
	bool has_asked = state->disk_offset && state->disk == event->device;
	add_mark(state,
	         (struct mark){
			 .time_ns = event->time_ns,
			 .amount = event->amount,
			 .seek_bytes = has_asked ? llabs(event->offset - state->disk_offset) : 0,
			 .kind = event->is_write ? MARK_DISK_WRITE : MARK_DISK_READ,
		 });
	state->disk = event->device;
	state->disk_offset = event->offset + event->amount;
}

void thread_state_apply(struct thread_state *state, const struct kernel_event *event)
{
	state->event_count += event->type != KERNEL_WAKE;
	switch (event->type) {
	case KERNEL_SWITCH:
		leave(state, event);
		break;
	case KERNEL_WAKE:
		wake(state, event);
		break;
	case KERNEL_CALL:
		end_running(state, event->time_ns, WAIT_CPU);
		state->blockage.system_call = call_in(state, event);
		break;
	case KERNEL_RETURN:
		count(state, event->time_ns,
		      system_call_metric(event->system_call ?: state->blockage.system_call),
		      event->amount);
		end_running(state, event->time_ns, WAIT_CPU);
		state->blockage.system_call = NULL;
		break;
	case KERNEL_FAULT:
		begin_fault(state, event->time_ns);
		break;
	case KERNEL_FAULT_END:
		end_running(state, event->time_ns, state->fault_ns ? WAIT_PAGE_FAULT : WAIT_CPU);
		count(state, event->time_ns, METRIC_MEMORY_GROWTH, event->amount);
		break;
	case KERNEL_DISK:
		ask_disk(state, event);
		break;
	}
}
