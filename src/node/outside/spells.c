#include "node/outside/spells.h"

#include "assemble/kernel/system_calls.h"
#include "assemble/kernel/waker_path.h"

static struct hunt_thread thread_of(const struct outside_scene *scene, const struct shift *shift)
{
	const struct timeline *thread = timelines_find(scene->timelines, 0, shift->tid);
	const struct symbol *service = subjects_image(scene->subjects, shift->pid)->service;
	return (struct hunt_thread){ service,
		                     thread && thread->task.name ? thread->task.name : service,
		                     shift->pid, shift->tid };
}

static struct hunt_request request_of(const struct shift *shift)
{
	return (struct hunt_request){ shift->type, shift->span, shift->trace };
}

/* Of that kind, unless that is WAIT_UNKNOWN; or NULL. */
static const struct stretch *longest_in(const struct timeline *thread, struct period period,
                                        enum wait_kind wait)
{
	const struct stretch *longest = NULL;
	int64_t longest_ns = 0;
	timeline_for_each_stretch(each, thread, period) {
		int64_t ns = period_ns(period_within(each->period, period));
		if (ns > longest_ns && (!wait || each->wait == wait)) {
			longest = each;
			longest_ns = ns;
		}
	}
	return longest;
}

static struct hunt_sample sample_of(const struct cover *cover, const struct timeline *thread)
{
	const struct stack_sample *taken = cover->sample;
	struct hunt_sample sample = {
		.time_ns = taken->time_ns,
		.weight_ns = period_ns(cover->period),
		.wait = WAIT_CPU,
		.frames = taken->stack.frames,
		.depth = taken->stack.depth,
	};
	const struct stretch *state =
		thread ? longest_in(thread, cover->period, WAIT_UNKNOWN) : NULL;
	/* A wait that has not ended is on no timeline yet. */
	bool is_known = state && state->period.end_ns >= taken->time_ns + sample.weight_ns / 4;
	if (taken->occasion == TAP_ON_LEAVING && taken->system_call && !is_known)
		sample.wait = blockage_wait((struct blockage){ .system_call = taken->system_call });
	else if (state && state->wait != WAIT_RUNQUEUE && state->wait != WAIT_THROTTLED)
		sample.wait = state->wait;
	sample.system_call = sample.wait == WAIT_CPU ? NULL : taken->system_call;
	return sample;
}

static struct blocker blocker_in(const struct outside_scene *scene, const struct timeline *thread,
                                 struct period period, enum wait_kind wait, int64_t wait_ns)
{
	const struct stretch *held = longest_in(thread, period, wait);
	if (!held || !held->blocker.tid)
		return (struct blocker){ 0 };
	struct period part = period_within(held->period, period);
	struct waker_path path = { 0 };
	waker_path_find(&path, scene->timelines, held, part);
	const struct leg *holder = waker_path_holder(&path);
	struct task task = holder ? holder->thread->task : held->blocker;
	struct blocker blocker = {
		.name = task.name ?: SYMBOL("unknown"),
		.pid = task.pid,
		.tid = task.tid,
		.is_neighbour = task.pid != thread->task.pid && !task.is_traced,
		.wait = holder ? holder->stretch->wait : WAIT_UNKNOWN,
	};
	waker_path_free(&path);
	timeline_for_each_stretch(each, thread, period) {
		if (each->wait == wait && each->blocker.tid == held->blocker.tid)
			blocker.share += (double)period_ns(period_within(each->period, period)) /
			                 (double)wait_ns;
	}
	return blocker;
}

static void add_waits(const struct outside_scene *scene, const struct timeline *thread,
                      struct spell *spell)
{
	struct period period = { spell->start_ns, spell->end_ns };
	int64_t known_ns = 0;
	enum wait_kind chief = WAIT_UNKNOWN;
	timeline_for_each_stretch(each, thread, period) {
		int64_t ns = period_ns(period_within(each->period, period));
		spell->waits_ns[each->wait] += ns;
		known_ns += ns;
		chief = spell->waits_ns[each->wait] > spell->waits_ns[chief] ? each->wait : chief;
	}
	if (2 * known_ns < period_ns(period))
		memset(spell->waits_ns, 0, sizeof(spell->waits_ns));
	else if (chief == WAIT_LOCK || chief == WAIT_RUNQUEUE)
		spell->blocker = blocker_in(scene, thread, period, chief, spell->waits_ns[chief]);
}

static void tell_shift(const struct outside_scene *scene, const struct shift *shift,
                       struct hunter *hunter)
{
	const struct timeline *thread = timelines_find(scene->timelines, 0, shift->tid);
	cover_list covers = { 0 };
	samples_cover(scene->samples, shift->tid, thread, shift->period, &covers);
	struct hunt_sample *samples = NEW(struct hunt_sample, covers.count);
	for (size_t i = 0; i < covers.count; i++)
		samples[i] = sample_of(&covers.items[i], thread);
	struct spell spell = {
		.thread = thread_of(scene, shift),
		.request = request_of(shift),
		.start_ns = shift->period.start_ns,
		.end_ns = shift->period.end_ns,
		.is_shared = shift->is_shared,
		.is_cut_off = shift->is_cut_off,
		.may_be_idle = shift->may_be_idle,
		.samples = samples,
		.sample_count = covers.count,
		.lead_up = shift->lead_up,
	};
	if (thread)
		add_waits(scene, thread, &spell);
	hunter_add_spell(hunter, &spell);
	free(samples);
	vec_free(&covers);
}

void spells_tell(const struct outside_scene *scene, const struct yield *yield,
                 struct hunter *hunter)
{
	vec_for_each(shift, &yield->shifts)
		tell_shift(scene, shift, hunter);
	vec_for_each(late, &yield->late_replies) {
		struct late_request request = {
			.thread = thread_of(scene, &late->shift),
			.request = request_of(&late->shift),
			.arrived_ns = late->arrived_ns,
			.read_ns = late->shift.period.start_ns,
			.answered_ns = late->shift.period.end_ns,
			.callee = late->callee,
		};
		hunter_add_late_request(hunter, &request);
	}
}
