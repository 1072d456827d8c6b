#include "node/native/pulses/lapses.h"

#include <math.h>

#include "base/units.h"
#include "node/native/pulses/usage_waits.h"

#define MOST 0.8
#define FRESH_NS (30 * NS_PER_MS) /* after a lapse, the thread's usage still tells of it */

/* The glimpses that lie within a lapse. */
struct view {
	const struct glimpse *first, *end;
	uint64_t end_ticks;
};

void haul_free(struct haul *haul)
{
	vec_for_each(raw, &haul->spells)
		vec_free(&raw->samples);
	vec_free(&haul->spells);
	vec_free(&haul->lates);
}

static int64_t ns_at(const struct lapse_context *context, uint64_t ticks)
{
	const struct wire_timeline *timeline = &context->timeline;
	double offset_ns = (double)(int64_t)(ticks - timeline->ticks) *
	                   (double)timeline->ns_per_tick * 0x1p-32;
	return timeline->ns + (int64_t)fmax(fmin(offset_ns, 0), -(double)timeline->ns);
}

static const struct symbol *point_name(const struct lapse_context *context,
                                       const struct wire_lapse *lapse, uint16_t point)
{
	return point ? collector_point_name(context->collector, lapse->process, point) : NULL;
}

static struct hunt_request request_of(const struct lapse_context *context,
                                      const struct wire_lapse *lapse, const struct stay *stay)
{
	if (!stay_is_in_request(stay))
		return (struct hunt_request){ 0 };
	return (struct hunt_request){
		point_name(context, lapse, stay->origin.type) ?: SYMBOL("(unknown request)"),
		stay->origin.fd ? stay->origin.root : stay->trace.low,
		stay_is_recorded(stay) ? stay_trace(stay) : (struct trace_id){ 0 },
	};
}

static struct hunt_thread thread_of(const struct lapse_context *context,
                                    const struct wire_lapse *lapse, const struct vigil *vigil)
{
	const struct symbol *service = collector_service_of(context->collector, lapse->process);
	return (struct hunt_thread){ service ?: SYMBOL("unknown"), vigil->name, vigil->pid,
		                     vigil->tid ?: vigil->own_tid };
}

/* Only the low bits of their times are kept. */
static struct lead_up lead_up_of(const struct lapse_context *context,
                                 const struct wire_lapse *lapse)
{
	struct lead_up lead_up = { 0 };
	uint64_t count = lapse->pulse.request_count;
	for (uint64_t i = count - MIN(count, MIN(WIRE_LEAD_UP, LEAD_UP_MAX)); i < count; i++) {
		uint64_t word = lapse->pulse.lead_up[i % WIRE_LEAD_UP];
		uint64_t age_ticks = (lapse->end_ticks - (word >> WIRE_LEAD_UP_TYPE_BITS)) &
		                     UINT64_MAX >> WIRE_LEAD_UP_TYPE_BITS;
		const struct symbol *type = point_name(context, lapse, (uint16_t)word);
		if (type)
			lead_up.events[lead_up.count++] =
				(struct lead_up_event){ type, ns_at(context,
				                                    lapse->end_ticks - age_ticks) };
	}
	return lead_up;
}

/* A thread that was found idle may have been so ever since the glimpse before. */
static struct view view_of(const struct wire_lapse *lapse, const struct vigil *vigil)
{
	struct view view = { .end_ticks = lapse->end_ticks };
	vec_for_each(glimpse, &vigil->glimpses) {
		if (glimpse->ticks < lapse->start_ticks || glimpse->ticks >= lapse->end_ticks)
			continue;
		if (glimpse->is_idle) {
			view.end_ticks = view.first ? view.end[-1].ticks + 1 : lapse->start_ticks;
			break;
		}
		view.first = view.first ?: glimpse;
		view.end = glimpse + 1;
	}
	return view;
}

/* After a reply it is only if another follows. */
static struct stay stay_at(struct view view, const struct glimpse *glimpse)
{
	const struct wire_origin *origin = &glimpse->stay.origin;
	bool goes_on = !origin->replies;
	for (const struct glimpse *later = glimpse; later < view.end; later++)
		goes_on |= later->stay.origin.root == origin->root &&
		           later->stay.origin.replies != origin->replies;
	return goes_on ? glimpse->stay : (struct stay){ 0 };
}

/* What most glimpses of a turn were in. Returns whether that is one request, or none. */
static bool find_usual_stay(struct view view, struct stay *out)
{
	size_t count = view.first ? (size_t)(view.end - view.first) : 0;
	struct stay *stays = NEW(struct stay, count + 1);
	for (size_t i = 0; i < count; i++)
		stays[i] = stay_at(view, &view.first[i]);
	size_t most_alike = 0, most_same = 0;
	*out = (struct stay){ 0 };
	for (const struct stay *stay = stays; stay < stays + count; stay++) {
		size_t alike = 0, same = 0;
		for (const struct stay *other = stays; other < stays + count; other++) {
			alike += other->origin.type == stay->origin.type;
			same += other->origin.root == stay->origin.root;
		}
		if (alike > most_alike || (alike == most_alike && same > most_same)) {
			most_alike = alike;
			most_same = same;
			*out = *stay;
		}
	}
	free(stays);
	return count && (double)most_same >= MOST * (double)count;
}

static void add_samples(const struct lapse_context *context, struct view view,
                        struct raw_spell *raw)
{
	struct spell *spell = &raw->spell;
	for (const struct glimpse *glimpse = view.first; glimpse < view.end; glimpse++) {
		int64_t time_ns = ns_at(context, glimpse->ticks);
		int64_t next_ns =
			glimpse + 1 < view.end ? ns_at(context, glimpse[1].ticks) : spell->end_ns;
		struct hunt_sample sample = { time_ns, next_ns - time_ns, glimpse->glance.wait,
			                      .system_call = glimpse->glance.system_call };
		vec_push(&raw->samples, (struct raw_sample){ sample, glimpse->stack });
		spell->waits_ns[sample.wait] += sample.weight_ns;
	}
}

static void correct_waits(const struct lapse_context *context, struct view view,
                          const struct vigil *vigil, struct spell *spell)
{
	const struct glimpse *first = view.first, *last = view.end - 1;
	if (!spell->waits_ns[WAIT_CPU] || !first->usage.cpu_ns)
		return;
	waits_allow_for_short_sleeps(spell->waits_ns, first->usage, last->usage,
	                             ns_at(context, last->ticks) - ns_at(context, first->ticks));
	struct thread_usage fresh = { 0 };
	if (context->timeline.ns - spell->end_ns < FRESH_NS)
		fresh = thread_usage_of(vigil->pid, vigil->tid);
	waits_divide_running(spell->waits_ns, first->usage, fresh.cpu_ns ? fresh : last->usage);
}

static void add_holder(const struct vigil *vigil, struct view view, struct raw_spell *raw)
{
	size_t held = 0, locked = 0;
	for (const struct glimpse *glimpse = view.first; glimpse < view.end; glimpse++) {
		locked += glimpse->glance.wait == WAIT_LOCK;
		held += vigil->holder && glimpse->glance.holder == vigil->holder;
	}
	if (!held)
		return;
	raw->spell.blocker = (struct blocker){
		.name = vigil->holder_name,
		.pid = vigil->pid,
		.tid = vigil->holder,
		.wait = vigil->holder_wait,
		.share = (double)held / (double)MAX(locked, held),
	};
	raw->holder_stack = vigil->holder_stack;
}

/* Outside a request, a wait is often how a thread passes the time until it has work. */
static bool may_be_idle(const struct raw_spell *raw, bool is_loop)
{
	const struct spell *spell = &raw->spell;
	const int64_t *waits_ns = spell->waits_ns;
	if (spell->request.type || spell->is_shared)
		return false;
	if (!raw->samples.count)
		return !is_loop;
	bool should_not_sleep =
		is_loop && (raw->has_served || spell->thread.tid == spell->thread.pid);
	int64_t idle_ns = waits_ns[WAIT_NETWORK] + waits_ns[WAIT_UNKNOWN] +
	                  (spell->blocker.name ? 0 : waits_ns[WAIT_LOCK]) +
	                  (should_not_sleep ? 0 : waits_ns[WAIT_SLEEP]);
	return 2 * idle_ns > spell->end_ns - raw->samples.items[0].sample.time_ns;
}

static bool had_several_requests(const struct spell *spell)
{
	const struct lead_up *lead_up = &spell->lead_up;
	return lead_up->count > 1 && lead_up->events[lead_up->count - 2].time_ns >= spell->start_ns;
}

static void add_spell(const struct lapse_context *context, const struct wire_lapse *lapse,
                      const struct vigil *vigil, struct haul *haul)
{
	struct view view = view_of(lapse, vigil);
	if (view.end_ticks == lapse->start_ticks)
		return;
	struct raw_spell raw = {
		.spell = { .thread = thread_of(context, lapse, vigil),
		           .start_ns = ns_at(context, lapse->start_ticks),
		           .end_ns = ns_at(context, view.end_ticks),
		           .is_cut_off = context->is_cut_off && lapse->kind == WIRE_LAPSE_STINT &&
		                         view.end_ticks == lapse->end_ticks,
		           .lead_up = lead_up_of(context, lapse) },
		.has_served = lapse->pulse.request_count > 0,
	};
	struct stay stay = { lapse->trace, lapse->origin };
	if (lapse->kind == WIRE_LAPSE_TURN && !find_usual_stay(view, &stay))
		raw.spell.is_shared = had_several_requests(&raw.spell);
	raw.spell.request = request_of(context, lapse, &stay);
	if (raw.spell.is_shared)
		raw.spell.request = (struct hunt_request){ .type = raw.spell.request.type };
	raw.is_of_function = stay.origin.fd == FLOW_OF_FUNCTION;
	raw.is_of_loop = lapse->pulse.is_loop && stay.origin.fd > 0 && !raw.spell.is_shared;
	if (view.first) {
		add_samples(context, view, &raw);
		correct_waits(context, view, vigil, &raw.spell);
		add_holder(vigil, view, &raw);
	}
	raw.spell.may_be_idle = may_be_idle(&raw, lapse->pulse.is_loop);
	vec_push(&haul->spells, raw);
}

static void add_late_request(const struct lapse_context *context, const struct wire_lapse *lapse,
                             const struct vigil *vigil, struct haul *haul)
{
	struct late_request late = {
		.thread = thread_of(context, lapse, vigil),
		.request =
			request_of(context, lapse, &(struct stay){ lapse->trace, lapse->origin }),
		.arrived_ns = ns_at(context, lapse->start_ticks),
		.answered_ns = ns_at(context, lapse->end_ticks),
		.callee = point_name(context, lapse, lapse->callee),
	};
	late.read_ns =
		MAX(MIN(ns_at(context, lapse->read_ticks), late.answered_ns), late.arrived_ns);
	vec_push(&haul->lates, late);
}

/* What of a turn lies between its stalls, up to this time. It is told unless it is short, or one
 * stint has told nearly all of it. */
static void add_rest_of_turn(const struct lapse_context *context, const struct wire_lapse *lapse,
                             uint64_t end_ticks, struct vigil *vigil, struct haul *haul)
{
	struct wire_lapse turn = *lapse;
	turn.kind = WIRE_LAPSE_TURN;
	turn.start_ticks = MAX(lapse->pulse.turn_ticks, vigil->told_ticks);
	turn.end_ticks = end_ticks;
	uint64_t length = end_ticks - MIN(turn.start_ticks, end_ticks);
	bool is_told = vigil->last_stint_ticks > turn.start_ticks &&
	               (double)vigil->longest_stint_ticks >= MOST * (double)length;
	if (length >= context->threshold_ticks / (is_told ? 1 : NOTABLE_PARTS))
		add_spell(context, &turn, vigil, haul);
	vigil->told_ticks = lapse->end_ticks;
}

static void add_stint(const struct lapse_context *context, const struct wire_lapse *stint,
                      struct vigil *vigil, struct haul *haul)
{
	uint64_t length = stint->end_ticks - stint->start_ticks;
	if (length >= context->threshold_ticks)
		add_rest_of_turn(context, stint, stint->start_ticks, vigil, haul);
	bool is_first = vigil->last_stint_ticks <= MAX(stint->pulse.turn_ticks, vigil->told_ticks);
	vigil->longest_stint_ticks = MAX(length, is_first ? 0 : vigil->longest_stint_ticks);
	vigil->last_stint_ticks = stint->end_ticks;
	add_spell(context, stint, vigil, haul);
}

void lapse_haul_in(const struct lapse_context *context, const struct wire_lapse *lapse,
                   struct vigil *vigil, struct haul *haul)
{
	if (lapse->kind == WIRE_LAPSE_STINT)
		add_stint(context, lapse, vigil, haul);
	else if (lapse->kind == WIRE_LAPSE_TURN)
		add_rest_of_turn(context, lapse, lapse->end_ticks, vigil, haul);
	else
		add_late_request(context, lapse, vigil, haul);
}
