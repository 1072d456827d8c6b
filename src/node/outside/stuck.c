#include "node/outside/stuck.h"

#include "inject/proc.h"
#include "node/native/addresses.h"
#include "node/outside/hot_spots.h"
#include "node/stall_finding.h"

#define SUSPECTED_AFTER_NS NS_PER_S
#define SPINNING_NS (4 * NS_PER_S)
#define SPINNER_SAMPLES_MIN 8
#define SAMPLES_MAX 256
#define AGREEMENT_MIN 0.98 /* a few stacks cannot be unwound to their end */
#define SUSPECTS_MAX 256

static int64_t suspect_since_ns(const struct server_thread *thread)
{
	return thread->engagement.type ? thread->engagement.since_ns : thread->spins_since_ns;
}

static int compare_ages(const void *left, const void *right)
{
	return COMPARE(suspect_since_ns(left), suspect_since_ns(right));
}

suspect_list stuck_list_suspects(const struct flows *flows, int64_t now_ns)
{
	suspect_list suspects = { 0 };
	registry_for_each(struct server_thread, thread, &flows->threads) {
		int64_t patience_ns = thread->engagement.type ? SUSPECTED_AFTER_NS : SPINNING_NS;
		if (suspect_since_ns(thread) && now_ns - suspect_since_ns(thread) >= patience_ns)
			vec_push(&suspects, *thread);
	}
	vec_sort(&suspects, compare_ages);
	suspects.count = MIN(suspects.count, SUSPECTS_MAX);
	return suspects;
}

struct recent {
	const struct stack_sample *samples;
	size_t count;
};

/* Those of the later half: it may have begun with other work. */
static struct recent recent_samples(const struct sample_log *log, int64_t since_ns)
{
	struct recent recent = { 0 };
	if (!log || vec_last(&log->samples)->time_ns < since_ns)
		return recent;
	since_ns += (vec_last(&log->samples)->time_ns - since_ns) / 2;
	for (size_t i = log->samples.count; i-- && recent.count < SAMPLES_MAX; recent.count++) {
		if (log->samples.items[i].time_ns < since_ns)
			break;
		recent.samples = &log->samples.items[i];
	}
	return recent;
}

static bool has_function(const struct named_stack *stack, const struct symbol *name)
{
	for (size_t i = 0; i < stack->depth; i++) {
		if (stack->frames[i].name == name)
			return true;
	}
	return false;
}

/* The level in the last sample of the innermost own function that it never leaves; or its depth. */
static size_t find_culprit(struct recent recent)
{
	const struct named_stack *last = &recent.samples[recent.count - 1].stack;
	for (size_t level = last->depth; level--;) {
		size_t agreeing = 0;
		for (size_t i = 0; last->frames[level].is_own && i < recent.count; i++)
			agreeing +=
				has_function(&recent.samples[i].stack, last->frames[level].name);
		if ((double)agreeing >= AGREEMENT_MIN * (double)recent.count)
			return level;
	}
	return last->depth;
}

static void locate(struct finding *finding, struct frame type, struct recent recent)
{
	finding->blamed = (struct frame){ type.service, type.name ?: SYMBOL("(unknown function)") };
	if (type.name)
		finding_push_frame(finding, type.name);
	const struct named_stack *last = &recent.samples[recent.count - 1].stack;
	size_t culprit = find_culprit(recent);
	for (size_t level = 0; culprit < last->depth && level <= culprit; level++) {
		if (last->frames[level].is_own)
			finding_push_frame(finding, last->frames[level].name);
	}
	if (!finding->stack_count)
		finding_push_frame(finding, finding->blamed.name);
	if (culprit < last->depth)
		finding_describe_spot(finding, last, culprit);
	finding->blamed = finding->place.operation = finding->stack[finding->stack_count - 1];
}

static void describe_wait(struct straggler *straggler, const struct target *target, int client_fd)
{
	struct glance glance = glance_at(target, straggler->tid, client_fd);
	straggler->waits[glance.wait] = 1;
	straggler->glances[glance.wait] = glance;
	struct wait_summary *wait = &straggler->finding.wait;
	*wait = (struct wait_summary){ glance.wait, 1, .system_call = glance.system_call };
	wait->shares[glance.wait] = 1;
	if (glance.holder)
		wait->blocker = glance_blocker(target, glance.holder);
}

/* Between windows it may have gone on, but hardly without a sleep. */
static bool has_stayed(const struct server_thread *thread)
{
	if (thread->engagement.type && !thread->engagement.was_cut)
		return true;
	return thread_sleeps(thread->pid, thread->tid) ==
	       (thread->engagement.type ? thread->engagement.sleeps : thread->sleeps);
}

suspect_list stuck_take_departed(suspect_list *suspects)
{
	suspect_list departed = { 0 };
	size_t kept = 0;
	vec_for_each(thread, suspects) {
		if (proc_is_alive(thread->pid, thread->tid) && has_stayed(thread))
			suspects->items[kept++] = *thread;
		else
			vec_push(&departed, *thread);
	}
	suspects->count = kept;
	return departed;
}

static struct stay stay_of(const struct server_thread *thread)
{
	struct trace_id trace = thread->engagement.trace;
	return (struct stay){ .trace = { trace.high, trace.low } };
}

static enum stall_sign sign_of(const struct server_thread *thread)
{
	if (thread->engagement.type)
		return STALL_IN_REQUEST;
	return thread->has_served || thread->is_loop ? STALL_AMONG_SERVERS : STALL_ALONE;
}

/* NULL if it is not stuck. */
static struct straggler *examine(const struct outside_scene *scene, const struct norms *norms,
                                 const struct server_thread *thread, int64_t now_ns)
{
	const struct code_image *image = subjects_image(scene->subjects, thread->pid);
	struct frame type = { image->service, thread->engagement.type };
	int64_t since_ns = suspect_since_ns(thread);
	struct recent recent = recent_samples(samples_of(scene->samples, thread->tid), since_ns);
	bool is_due = type.name ? now_ns - since_ns >= norms_patience_ns(norms, type)
	                        : recent.count >= SPINNER_SAMPLES_MIN;
	if (!is_due || !recent.count || !image->target)
		return NULL;
	if (!type.name && !addresses_has_listener(thread->pid))
		return NULL;

	struct straggler *straggler = NEW(struct straggler, 1);
	*straggler = (struct straggler){
		.pid = thread->pid,
		.tid = thread->tid,
		.stay = stay_of(thread),
		.type = type,
		.group = stall_group_of(type),
		.sign = sign_of(thread),
		.since_ns = since_ns,
		.seen_ns = now_ns,
		.noticed_ns = since_ns,
		.is_located = true,
		.finding.kind = FINDING_STALL,
	};
	locate(&straggler->finding, type, recent);
	describe_wait(straggler, image->target, type.name ? thread->engagement.fd : -1);
	return straggler;
}

void stuck_examine(const struct outside_scene *scene, const suspect_list *suspects, int64_t now_ns,
                   struct stalls *stalls)
{
	vec_for_each(straggler, &stalls->stragglers)
		straggler_free(*straggler);
	stalls->stragglers.count = 0;
	vec_for_each(thread, suspects) {
		struct straggler *straggler =
			examine(scene, &stalls->overdue.norms, thread, now_ns);
		if (!straggler)
			continue;
		vec_for_each(holder, suspects) {
			if (holder->tid == straggler->finding.wait.blocker.tid)
				straggler->blocker_stay = stay_of(holder);
		}
		vec_push(&stalls->stragglers, straggler);
	}
}
