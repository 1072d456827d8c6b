#include "node/outside/outside.h"

#include <unistd.h>

#include "assemble/entries.h"
#include "assemble/kernel/system_calls.h"
#include "assemble/kernel/weave.h"
#include "base/units.h"
#include "checkup/checkup.h"
#include "node/dismissals.h"
#include "node/outside/lookout.h"
#include "node/outside/shortfalls.h"
#include "node/outside/spans.h"
#include "node/outside/spells.h"
#include "node/outside/stuck.h"
#include "node/procfs.h"
#include "trace/sampling.h"

#define SAMPLES_KEPT_NS (10 * NS_PER_S)
#define STUCK_INTERVAL_NS (500 * NS_PER_MS)
#define FOLLOWING_ROUNDS_MAX 8

struct outside {
	struct vantage vantage;
	struct outside_options options;
	struct lookout *lookout;
	struct lookout_totals totals;
	pid_t keeper;
	struct subjects subjects;
	struct samples samples;
	struct hot_spots hot_spots;
	struct stalls stalls;
	int64_t started_ns, examined_ns;

	/* What the last observation points to. */
	struct trace_set traces;
	VEC(struct point) points;
	struct map point_index;
};

static struct outside *outside_of(const struct vantage *vantage)
{
	return (struct outside *)vantage;
}

static void close_outside(struct vantage *vantage)
{
	struct outside *outside = outside_of(vantage);
	lookout_close(outside->lookout);
	trace_set_free(&outside->traces);
	vec_free(&outside->points);
	map_free(&outside->point_index);
	stalls_free(&outside->stalls);
	hot_spots_free(&outside->hot_spots);
	samples_free(&outside->samples);
	subjects_free(&outside->subjects);
	free(outside);
}

/* Returns whether any was new. */
static bool follow_family(struct outside *outside, pid_list *family)
{
	procfs_add_descendants(family);
	bool any_new = false;
	vec_for_each(pid, family) {
		if (*pid == getpid() || *pid == outside->keeper ||
		    !lookout_follow(outside->lookout, *pid))
			continue;
		any_new = true;
		subjects_add(&outside->subjects, *pid);
	}
	return any_new;
}

static void pass_on_go_processes(struct outside *outside, struct flows *flows)
{
	vec_for_each(pid, &outside->subjects.new_in_go)
		flows_note_go(flows, *pid);
	outside->subjects.new_in_go.count = 0;
}

/* Once forks are seen, only a child of one that was not followed yet can be missed. */
static int start(struct outside *outside, const pid_t *pids, size_t count, struct error *err)
{
	pid_list family = { 0 };
	for (size_t i = 0; i < count; i++)
		vec_push(&family, pids[i]);
	follow_family(outside, &family);
	for (size_t i = 0; !outside->keeper && i < count; i++)
		subjects_image(&outside->subjects, pids[i]);
	pass_on_go_processes(outside, lookout_lend(outside->lookout).flows);
	lookout_take_back(outside->lookout);

	int rc = lookout_start(outside->lookout, err);
	for (size_t round = 0; !rc && round < FOLLOWING_ROUNDS_MAX; round++) {
		if (!follow_family(outside, &family))
			break;
	}
	vec_free(&family);
	return rc;
}

static int attach(struct vantage *vantage, const pid_t *pids, size_t count, struct error *err)
{
	struct outside *outside = outside_of(vantage);
	int rc = 0;
	for (size_t i = 0; !rc && i < count; i++) {
		check_list checks = { 0 };
		checkup_from_outside(pids[i], &checks);
		const struct check *worst = checkup_worst(&checks);
		if (worst && worst->outcome == CHECK_REFUSED)
			rc = error_set(err, -EPERM, "cannot watch process %d: %s %s", pids[i],
			               worst->finding, worst->advice);
		else if (worst)
			warnings_add(&outside->subjects.warnings, "%s %s", worst->finding,
			             worst->advice);
		vec_free(&checks);
	}
	return rc ?: start(outside, pids, count, err);
}

static int launch(struct vantage *vantage, const struct live_plane_options *options,
                  struct program *program, struct error *err)
{
	struct outside *outside = outside_of(vantage);
	int rc = program_start(program, options, NULL, err);
	if (rc)
		return rc;
	outside->keeper = program->keeper;
	return start(outside, &outside->keeper, 1, err);
}

static bool has_targets(const struct vantage *vantage)
{
	return outside_of(vantage)->subjects.living_count;
}

static void list_processes(struct vantage *vantage, traced_list *out)
{
	struct outside *outside = outside_of(vantage);
	registry_for_each(struct subject, subject, &outside->subjects.all) {
		if (!subject->ended_ns && subject->image)
			vec_push(out,
			         (struct traced_process){ subject->pid, subject->image->service });
	}
}

/* Those that have come through the API. */
static void refuse_queries(struct vantage *vantage)
{
	warnings_add(&outside_of(vantage)->subjects.warnings,
	             "a live query has no rows, as --no-inject rules out code in the process; run "
	             "it on the recorded traces");
}

static void take_stack(struct outside *outside, const struct tap_stack *copy)
{
	const struct tap_message *message = &copy->message;
	struct code_image *image = subjects_image(&outside->subjects, (pid_t)message->task.pid);
	struct stack_sample sample = {
		.time_ns = lookout_epoch_ns(outside->lookout) + (int64_t)message->time_ns,
		.occasion = copy->occasion,
		.system_call = system_call_name(message->system_call),
		.stack = code_image_name_stack(image, copy),
	};
	samples_add(&outside->samples, (pid_t)message->task.tid, sample);
}

static void take_fork(struct outside *outside, pid_t parent, pid_t child)
{
	subjects_note_fork(&outside->subjects, parent, child);
	bpf_trail_process("bpf_follow", child);
}

/* `pythia detach` has taken them out of the kernel's map already. */
static void take_dismissals(struct outside *outside)
{
	for (struct notice_order order; lookout_take_order(outside->lookout, &order);) {
		bpf_trail_process("bpf_unfollow", order.pid);
		dismissals_add(order.pid, order.dismissal, &outside->subjects.warnings);
		subjects_let_go(&outside->subjects, order.pid);
	}
}

/* All that can take long, before the lookout has to wait. */
static void take_news(struct outside *outside, const struct harvest *harvest)
{
	struct subjects *subjects = &outside->subjects;
	vec_for_each(each, &harvest->news) {
		const struct tap_message *message = *each;
		pid_t pid = (pid_t)message->task.pid;
		if (!pid)
			continue;
		if (message->type == TAP_STACK)
			take_stack(outside, (const struct tap_stack *)message);
		else if (message->type == TAP_FORK)
			take_fork(outside, pid, (pid_t)message->amount);
		else
			subjects_note_exec(subjects, pid);
	}
	vec_for_each(request, &harvest->yield.requests)
		subjects_resource(subjects, (*request)->pid);
	vec_for_each(shift, &harvest->yield.shifts)
		subjects_image(subjects, shift->pid);
	subjects_poll(subjects);
}

static void make_traces(struct outside *outside, const struct harvest *harvest)
{
	struct lookout_view view = lookout_lend(outside->lookout);
	struct outside_scene scene = { &outside->subjects, &outside->samples, view.timelines };
	struct span_batch batch = { 0 };
	pass_on_go_processes(outside, view.flows);
	spans_add(&scene, &harvest->yield.requests, &outside->hot_spots, &batch);
	if (outside->options.hunter)
		spells_tell(&scene, &harvest->yield, outside->options.hunter);
	lookout_take_back(outside->lookout);

	trace_set_free(&outside->traces);
	trace_set_add(&outside->traces, &batch);
	entries_assemble(&outside->traces);
	weave(lookout_lend(outside->lookout).timelines, &outside->traces,
	      lookout_event_cost_ns(outside->lookout));
	lookout_take_back(outside->lookout);
}

/* The types are the skeleton. */
static void take_in_trace(struct outside *outside, struct trace *trace)
{
	trace->weight = sampling_weight(trace);
	norms_note_trace(&outside->stalls.overdue.norms, trace);
	struct point type = { POINT_SPAN, trace->spans[0].resource->service, trace->spans[0].name,
		              .skeleton = true };
	if (map_get_or_add(&outside->point_index, type.service->hash, type.name->hash,
	                   outside->points.count) == outside->points.count)
		vec_push(&outside->points, type);
}

static suspect_list list_suspects(struct outside *outside, int64_t now_ns)
{
	suspect_list suspects = stuck_list_suspects(lookout_lend(outside->lookout).flows, now_ns);
	lookout_take_back(outside->lookout);

	suspect_list departed = stuck_take_departed(&suspects);
	struct flows *flows = lookout_lend(outside->lookout).flows;
	vec_for_each(thread, &departed)
		flows_disengage(flows, thread->tid, thread->engagement.since_ns);
	lookout_take_back(outside->lookout);
	vec_free(&departed);
	return suspects;
}

static void look_for_stuck(struct outside *outside, int64_t now_ns)
{
	outside->examined_ns = now_ns;
	suspect_list suspects = list_suspects(outside, now_ns);
	struct outside_scene scene = { &outside->subjects, .samples = &outside->samples };
	if (!outside->stalls.is_closed) {
		stuck_examine(&scene, &suspects, now_ns, &outside->stalls);
		stalls_gather_news(&outside->stalls, outside->options.config, now_ns);
	}

	struct map kept = { 0 };
	vec_for_each(thread, &suspects)
		map_set(&kept, thread->tid, 0, 0);
	samples_forget(&outside->samples, now_ns - SAMPLES_KEPT_NS, &kept);
	map_free(&kept);
	vec_free(&suspects);
}

static int observe(struct vantage *vantage, bool is_last, struct observation *out,
                   struct error *err)
{
	struct outside *outside = outside_of(vantage);
	struct harvest harvest = lookout_take(outside->lookout, outside->subjects.cores, is_last);
	outside->totals = harvest.totals;
	take_news(outside, &harvest);
	take_dismissals(outside);
	make_traces(outside, &harvest);
	vec_for_each(trace, &outside->traces.traces)
		take_in_trace(outside, trace);
	outside->stalls.news.count = 0;
	if (harvest.now_ns - outside->examined_ns >= STUCK_INTERVAL_NS)
		look_for_stuck(outside, harvest.now_ns);

	outside->started_ns = outside->started_ns ?: harvest.now_ns - harvest.totals.elapsed_ns;
	*out = (struct observation){
		.points = outside->points.items,
		.point_count = outside->points.count,
		.traces = outside->traces.traces.items,
		.trace_count = outside->traces.traces.count,
		.now_ns = harvest.now_ns,
		.settled_ns = harvest.yield.settled_ns,
		.switched_ns = outside->started_ns,
		.usage = { .record_bytes = 1,
		           .records = (uint64_t)harvest.totals.bytes,
		           .kernel_ns = harvest.totals.cost_ns,
		           .process_cpu_ns = outside->subjects.cpu_ns },
		.last = is_last,
	};
	harvest_free(&harvest);
	if (outside->totals.failure && !is_last)
		return error_set(err, outside->totals.failure, "%s", outside->totals.why.message);
	return 0;
}

static void wind_down(struct vantage *vantage, bool is_cut_off)
{
	(void)is_cut_off;
	outside_of(vantage)->stalls.is_closed = true;
}

static int64_t epoch_ns(const struct vantage *vantage)
{
	return lookout_epoch_ns(outside_of(vantage)->lookout);
}

static finding_list stall_news(const struct vantage *vantage)
{
	return outside_of(vantage)->stalls.news;
}

static void warn(struct vantage *vantage, struct warnings *warnings)
{
	const struct outside *outside = outside_of(vantage);
	subjects_warn(&outside->subjects, warnings);
	shortfalls_of_lookout(&outside->totals, &outside->options, outside->subjects.cpu_ns,
	                      warnings);
}

static void count_costs(const struct vantage *vantage, struct instrumentation *out)
{
	const struct lookout_totals *totals = &outside_of(vantage)->totals;
	out->kernel_events = totals->messages;
	out->kernel_events_lost = totals->lost;
	out->dropped = totals->counts.dropped;
	out->watched_share = (double)totals->watched_ns / (double)MAX(totals->elapsed_ns, 1);
}

static void annotate(struct vantage *vantage, struct report *report)
{
	const struct outside *outside = outside_of(vantage);
	hot_spots_annotate(&outside->hot_spots, report);
	stalls_report(&outside->stalls, outside->options.config, report);
}

static const struct vantage_calls calls = {
	.attach = attach,
	.launch = launch,
	.has_targets = has_targets,
	.observe = observe,
	.wind_down = wind_down,
	.close = close_outside,
	.list_processes = list_processes,
	.reinstall_queries = refuse_queries,
	.epoch_ns = epoch_ns,
	.stall_news = stall_news,
	.warn = warn,
	.count_costs = count_costs,
	.annotate = annotate,
};

int outside_open(const struct outside_options *options, struct vantage **out, struct error *err)
{
	struct lookout *lookout;
	int rc = lookout_open(options, &lookout, err);
	if (rc)
		return shortfalls_explain_refusal(rc, err);
	struct outside *outside = NEW(struct outside, 1);
	outside->vantage.calls = &calls;
	outside->options = *options;
	outside->lookout = lookout;
	outside->samples.tick_ns = lookout_tick_ns(lookout);
	*out = &outside->vantage;
	return 0;
}
