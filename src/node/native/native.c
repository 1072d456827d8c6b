#include "node/native/native.h"

#include "base/clock.h"
#include "base/units.h"
#include "node/native/advised.h"
#include "node/native/annotate.h"
#include "node/native/labels.h"
#include "node/native/pace.h"
#include "node/native/pulses/pulses.h"
#include "node/native/recruiter.h"
#include "node/native/release.h"
#include "node/native/scout.h"
#include "node/native/shortfalls.h"
#include "node/native/stalls/stalls.h"

#define GREETING_INTERVAL_NS (2 * NS_PER_MS)
#define IDLE_GREETING_INTERVAL_NS (10 * NS_PER_MS)
#define IDLE_AFTER_NS NS_PER_S /* without a new process */
#define LETTER_LIFE_NS (10 * NS_PER_S)
#define HOT_INTERVAL_NS NS_PER_US /* at which probes would take 3% of a request's time */

/* What the hooks cost a request, recorded or not, as bench/redis_overhead.py finds it. */
#define WATCHING_COST_IN_SPANS 5

struct native {
	const struct native_options *options;
	struct probes probes;
	struct crew crew;
	struct recruiter recruiter;
	struct scout scout;
	struct stalls stalls;
	struct pulses *pulses; /* NULL without a hunt */
	struct pace pace;
	struct arena arena; /* of the last observation */
	double watched_requests;
};

static struct wire_region *region_of(const struct native *native)
{
	return collector_region(native->probes.collector)->shared;
}

struct native *native_new(struct collector *collector, const struct native_options *options)
{
	struct native *native = NEW(struct native, 1);
	native->options = options;
	native->probes.collector = collector;
	native->crew.probes = &native->probes;
	native->crew.options = options;
	native->crew.attendance.collector = collector;
	native->crew.modules = module_cache_new();
	native->recruiter.crew = &native->crew;

	struct wire_flows *flows = &region_of(native)->flows;
	flows->messages_start_requests = !options->requests.count;
	flows->marks_exchanges = options->is_in_fleet;
	flows->letter_life_ticks = collector_ticks_in(collector, LETTER_LIFE_NS);
	flows->hot_ticks = options->has_budget ? collector_ticks_in(collector, HOT_INTERVAL_NS) : 0;
	wire_store(&region_of(native)->patches_newcomers, true);
	return native;
}

void native_free(struct native *native)
{
	if (!native)
		return;
	pulses_free(native->pulses);
	arena_free(&native->arena);
	pace_free(&native->pace);
	stalls_free(&native->stalls);
	scout_free(&native->scout);
	recruiter_free(&native->recruiter);
	crew_free(&native->crew);
	probes_free(&native->probes);
	free(native);
}

int native_hunt(struct native *native, struct error *err)
{
	struct hunter *hunter = native->options->hunter;
	return hunter ? pulses_start(&native->crew, &native->scout, hunter, &native->pulses, err)
	              : 0;
}

void native_follow(struct native *native, pid_t keeper)
{
	recruiter_follow_descendants(&native->recruiter, keeper);
}

int native_attach(struct native *native, const pid_t *pids, size_t count, struct error *err)
{
	wire_store(&region_of(native)->patches_newcomers, false);
	return recruiter_attach(&native->recruiter, pids, count, err);
}

bool native_has_targets(const struct native *native)
{
	vec_for_each(member, &native->crew.members) {
		if (!member->ended_ns && !member->is_let_go)
			return true;
	}
	return recruiter_has_living_root(&native->recruiter);
}

/* A child that was forked just before its parent was restored has the patches too. */
void native_detach(struct native *native)
{
	if (native->crew.is_leaving)
		return;
	pulses_stop(native->pulses);
	for (size_t count = SIZE_MAX; count != native->crew.members.count;) {
		count = native->crew.members.count;
		release_all(&native->crew);
		recruiter_greet(&native->recruiter);
	}
	attendance_finish(&native->crew.attendance);
}

pid_t native_take_let_go(struct native *native)
{
	pid_list *pids = &native->crew.let_go;
	return pids->count ? pids->items[--pids->count] : 0;
}

static bool is_diagnosing(const struct native *native)
{
	return !native->options->is_only_queried;
}

/* Under queries alone, waking up to look for newcomers is the largest part of Pythia's work. */
static int64_t greeting_interval_ns(const struct native *native)
{
	bool is_idle = !is_diagnosing(native) &&
	               monotonic_ns() - native->recruiter.greeted_ns > IDLE_AFTER_NS;
	return is_idle ? IDLE_GREETING_INTERVAL_NS : GREETING_INTERVAL_NS;
}

int64_t native_tend(struct native *native)
{
	if (native->crew.is_leaving)
		return INT64_MAX;
	bool are_awaited = wire_load(&region_of(native)->patches_newcomers);
	if (are_awaited)
		recruiter_greet(&native->recruiter);
	int64_t greeting_ns = are_awaited ? greeting_interval_ns(native) : INT64_MAX;
	if (!is_diagnosing(native))
		return greeting_ns;
	pulses_admit_crew(native->pulses);
	int64_t scout_ns = scout_look(&native->scout, &native->crew);
	int64_t stalls_ns = stalls_tend(&native->stalls, &native->crew);
	return MIN(MIN(scout_ns, stalls_ns), greeting_ns);
}

static void count_watching(struct native *native, struct observation *observation)
{
	for (size_t i = 0; i < observation->trace_count; i++) {
		const struct trace *trace = &observation->traces[i];
		if (crew_has_hooked(&native->crew, trace->spans[0].resource->service))
			native->watched_requests += trace->weight;
	}
	struct plane_usage *usage = &observation->usage;
	usage->watching_ns =
		native->watched_requests * WATCHING_COST_IN_SPANS * usage->record_cost_ns;
}

void native_observe(struct native *native, struct observation *observation)
{
	if (!native->crew.is_leaving && !observation->last) {
		crew_refresh(&native->crew);
		recruiter_greet(&native->recruiter);
		attendance_settle(&native->crew.attendance, native->crew.serials);
		recruiter_scan(&native->recruiter);
	}
	if (!is_diagnosing(native)) {
		crew_patch(&native->crew); /* no loop applies switches, and libraries may be new */
		return;
	}
	arena_free(&native->arena);
	for (size_t i = 0; i < observation->trace_count; i++)
		labels_apply(&native->crew, observation, (struct trace *)&observation->traces[i],
		             &native->arena);
	crew_allow_for_late_patches(&native->crew, observation);
	count_watching(native, observation);
	pulses_observe(native->pulses, observation);
	scout_hand_over(&native->scout, observation);
	stalls_observe(&native->stalls, &native->crew, observation);
	pace_adjust(&native->pace, &native->probes, observation, native->options->requests_per_s);
	probes_cool(&native->probes);
	observation->can_explore = false;
	vec_for_each(member, &native->crew.members)
		observation->can_explore |= !member->ended_ns && !member->is_refused;
}

void native_apply(struct native *native, const struct point_switch *switches, size_t count)
{
	for (size_t i = 0; i < count; i++)
		probes_switch(&native->probes, switches[i]);
	probes_publish(&native->probes);
	crew_patch(&native->crew);
}

void native_explore(struct native *native, struct exploration exploration)
{
	native->scout.after_ns = exploration.scout_after_ns;
	for (size_t i = 0; i < exploration.caller_count; i++)
		scout_open_up(&native->scout, &native->crew, exploration.callers[i]);
}

void native_close_stalls(struct native *native)
{
	native->stalls.is_closed = true;
	pulses_stop(native->pulses);
}

finding_list native_stall_news(const struct native *native)
{
	return native->stalls.news;
}

bool native_warn(struct native *native, struct warnings *warnings)
{
	warnings_add_all(warnings, &native->crew.warnings);
	advised_warn(&native->probes, warnings);
	pulses_warn(native->pulses, warnings);
	shortfalls_warn(&native->crew, warnings);
	return native->crew.hooked_services.count > 0;
}

int64_t native_longest_pause_ns(const struct native *native)
{
	return MAX(native->crew.longest_pause_ns, pulses_longest_pause_ns(native->pulses));
}

void native_annotate(struct native *native, struct report *report)
{
	annotate_report(&native->crew, report);
	stalls_report(&native->stalls, native->options->config, report);
}

void native_list_points(const struct native *native, bool with_all_exports,
                        struct catalogue *catalogue)
{
	advised_list_points(&native->crew, with_all_exports, catalogue);
}

void native_find_function(struct native *native, const struct symbol *service,
                          const struct symbol *name)
{
	vec_for_each(met, &native->crew.met_modules) {
		if (met->service == service)
			discover_by_name((struct scope){ &native->probes, service, NULL },
			                 met->module, name);
	}
}

void native_advise_anew(struct native *native)
{
	advised_rediscover(&native->crew);
	probes_publish(&native->probes);
	crew_patch(&native->crew);
}

void native_list_processes(const struct native *native, traced_list *out)
{
	vec_for_each(member, &native->crew.members) {
		if (!member->ended_ns && !member->is_refused)
			vec_push(out,
			         (struct traced_process){ member->target->pid, member->service });
	}
}
