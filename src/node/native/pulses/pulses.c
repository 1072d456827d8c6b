#include "node/native/pulses/pulses.h"

#include "base/text.h"
#include "base/units.h"
#include "node/native/addresses.h"
#include "node/native/pulses/dispatch.h"
#include "node/native/pulses/sentry.h"

struct pulses {
	struct crew *crew;
	struct scout *scout;
	struct hunter *hunter;
	struct sentry *sentry;
	int64_t stopped_ns; /* on the clock of the spans; 0 until then */
	struct known_dispatch {
		uint32_t serial; /* of the process that it is of */
		struct dispatch dispatch;
	} dispatches[WIRE_PROCESSES]; /* by slot */
};

int pulses_start(struct crew *crew, struct scout *scout, struct hunter *hunter, struct pulses **out,
                 struct error *err)
{
	struct pulses *pulses = *out = NEW(struct pulses, 1);
	pulses->crew = crew;
	pulses->scout = scout;
	pulses->hunter = hunter;
	return sentry_start(crew->probes->collector, hunter_threshold_ns(hunter), &pulses->sentry,
	                    err);
}

void pulses_free(struct pulses *pulses)
{
	if (pulses)
		sentry_free(pulses->sentry);
	free(pulses);
}

void pulses_admit_crew(struct pulses *pulses)
{
	if (!pulses)
		return;
	vec_for_each(member, &pulses->crew->members) {
		if (!member->ended_ns)
			sentry_admit(pulses->sentry, member->slot, member->serial,
			             member->is_refused ? 0 : member->target->pid);
	}
}

static const struct crew_member *member_of(const struct crew *crew, pid_t pid)
{
	const struct crew_member *found = NULL;
	vec_for_each(member, &crew->members)
		found = member->target->pid == pid ? member : found;
	return found;
}

static void take_dispatches(struct pulses *pulses)
{
	vec_for_each(member, &pulses->crew->members) {
		struct known_dispatch *known = &pulses->dispatches[member->slot];
		if (!member->ended_ns && !member->is_refused && known->serial != member->serial &&
		    dispatch_take(member->target, &known->dispatch))
			known->serial = member->serial;
	}
}

static struct hunt_sample with_frames(const struct raw_sample *raw, const struct target *target,
                                      struct arena *arena)
{
	struct hunt_sample sample = raw->sample;
	sample.depth = target ? raw->stack.depth : 0;
	struct hunt_frame *frames = ARENA_NEW(arena, struct hunt_frame, sample.depth);
	for (size_t i = 0; i < sample.depth; i++)
		frames[sample.depth - 1 - i] = hunt_frame_at(target, raw->stack.addresses[i], !i);
	sample.frames = frames;
	return sample;
}

static bool is_outside_handler(const struct pulses *pulses, const struct raw_spell *raw,
                               const struct crew_member *member)
{
	const struct known_dispatch *loop = &pulses->dispatches[member->slot];
	if (!raw->is_of_loop || loop->serial != member->serial)
		return false;
	size_t elsewhere = 0, known = 0;
	vec_for_each(each, &raw->samples) {
		known += each->stack.depth > 0;
		elsewhere += dispatch_is_elsewhere(loop->dispatch, member->target, &each->stack);
	}
	return 2 * elsewhere > known;
}

static void name_after_function(const struct crew *crew, struct spell *spell)
{
	for (size_t i = 0; i < spell->sample_count; i++) {
		const struct hunt_sample *sample = &spell->samples[i];
		for (size_t level = 0; level < sample->depth; level++) {
			const struct symbol *name = sample->frames[level].name;
			if (name && globs_name_point(&crew->options->requests,
			                             spell->thread.service, name)) {
				spell->request.type = name;
				return;
			}
		}
	}
}

static const struct symbol *innermost_own_function(const struct target *target,
                                                   const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		struct hunt_frame frame = hunt_frame_at(target, stack->addresses[i], !i);
		if (frame.is_own)
			return frame.name;
	}
	return NULL;
}

static void share_with_scout(struct pulses *pulses, const struct raw_spell *raw,
                             const struct target *target)
{
	struct trace_id id = raw->spell.request.trace;
	struct scope scope = { pulses->crew->probes, raw->spell.thread.service, target };
	for (size_t i = 0; !trace_id_is_zero(id) && i < raw->samples.count; i++)
		scout_adopt(pulses->scout, scope, (struct wire_trace){ id.high, id.low },
		            &raw->samples.items[i].stack);
}

/* Without the hooks, nothing tells when a thread that is in no request waits. And a loop that has
 * never served may be a client's. */
static bool is_worth_telling(const struct pulses *pulses, const struct raw_spell *raw)
{
	const struct hunt_thread *thread = &raw->spell.thread;
	return raw->spell.request.type ||
	       (crew_has_hooked(pulses->crew, thread->service) &&
	        (raw->has_served || addresses_has_listener(thread->pid)));
}

static void tell_spell(struct pulses *pulses, struct raw_spell *raw)
{
	struct spell *spell = &raw->spell;
	const struct crew_member *member = member_of(pulses->crew, spell->thread.pid);
	const struct target *target = member ? member->target : NULL;
	struct arena arena = { 0 };
	struct hunt_sample *samples = ARENA_NEW(&arena, struct hunt_sample, raw->samples.count);
	for (size_t i = 0; i < raw->samples.count; i++)
		samples[i] = with_frames(&raw->samples.items[i], target, &arena);
	spell->samples = samples;
	spell->sample_count = raw->samples.count;
	if (raw->is_of_function)
		name_after_function(pulses->crew, spell);
	if (member && is_outside_handler(pulses, raw, member))
		spell->request = (struct hunt_request){ 0 };
	if (target) {
		spell->blocker.operation = innermost_own_function(target, &raw->holder_stack);
		share_with_scout(pulses, raw, target);
	}
	hunter_add_spell(pulses->hunter, spell);
	arena_free(&arena);
}

static void tell_haul(struct pulses *pulses)
{
	struct haul haul = sentry_take_haul(pulses->sentry);
	take_dispatches(pulses);
	vec_for_each(raw, &haul.spells) {
		if (is_worth_telling(pulses, raw))
			tell_spell(pulses, raw);
	}
	vec_for_each(late, &haul.lates)
		hunter_add_late_request(pulses->hunter, late);
	haul_free(&haul);
}

/* With the SDK every request is recorded, also one that has passed from thread to thread. */
static void tell_if_late(struct pulses *pulses, const struct span *root)
{
	if (span_duration_ns(root) < hunter_threshold_ns(pulses->hunter) ||
	    (root->flags & (SPAN_UNFINISHED | SPAN_SYNTHETIC)) ||
	    crew_has_hooked(pulses->crew, root->resource->service))
		return;
	double pid = 0;
	attribute_to_number(attributes_find(root->resource->attributes, SYMBOL("process.pid")),
	                    &pid);
	struct late_request late = {
		.thread = { root->resource->service, .pid = (pid_t)pid },
		.request = { root->name, root->trace.low, root->trace },
		.arrived_ns = root->start_ns,
		.read_ns = root->start_ns,
		.answered_ns = root->end_ns,
	};
	late.thread.tid =
		procfs_find_thread(late.thread.pid, (pid_t)root->thread) ?: (pid_t)root->thread;
	hunter_add_late_request(pulses->hunter, &late);
}

void pulses_observe(struct pulses *pulses, const struct observation *observation)
{
	if (!pulses)
		return;
	pulses_admit_crew(pulses);
	tell_haul(pulses);
	for (size_t i = 0; i < observation->trace_count; i++) {
		const struct span *root = observation->traces[i].spans;
		if (!pulses->stopped_ns || root->end_ns < pulses->stopped_ns)
			tell_if_late(pulses, root);
	}
}

void pulses_stop(struct pulses *pulses)
{
	if (!pulses || pulses->stopped_ns)
		return;
	pulses->stopped_ns = collector_timeline(pulses->crew->probes->collector).ns;
	sentry_stop(pulses->sentry);
	tell_haul(pulses);
}

void pulses_warn(struct pulses *pulses, struct warnings *warnings)
{
	if (!pulses)
		return;
	struct sentry_state state = sentry_state(pulses->sentry);
	if (state.longest_absence_ns >= hunter_threshold_ns(pulses->hunter))
		warnings_add(warnings,
		             "Pythia itself did not get to run for up to %s, and may have missed "
		             "a stall in that time",
		             duration_text((double)state.longest_absence_ns).text);
	if (state.lost_lapses)
		warnings_add(warnings,
		             "%s slow request%s or turn%s came too fast to be read, and %s not "
		             "counted; raise --slower-than",
		             count_text(state.lost_lapses).text, plural(state.lost_lapses),
		             plural(state.lost_lapses), state.lost_lapses == 1 ? "is" : "are");
}

int64_t pulses_longest_pause_ns(struct pulses *pulses)
{
	return pulses ? sentry_state(pulses->sentry).longest_pause_ns : 0;
}
