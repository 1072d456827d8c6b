#include "fleet/hub/findings.h"

#include "base/clock.h"
#include "base/units.h"
#include "fleet/hub/members.h"

#define TIPS_MAX 8
/* Before that, the places that a search passes on its way would only clutter the history. */
#define SEARCH_SHOWN_AFTER_NS (20 * NS_PER_S)

static const struct point *point_at(const struct hub *hub, struct frame frame)
{
	uint32_t index = map_get(&hub->board.points_by_name, frame.service->hash + POINT_SPAN,
	                         frame.name->hash);
	return index == MAP_MISSING ? NULL : &hub->board.points.items[index];
}

/* Nobody can change usleep(), or a peer that is not traced. It is the caller that has to be seen
 * to. */
static void blame_own_function(const struct hub *hub, struct finding *finding)
{
	for (size_t count = finding->stack_count; count-- > 1;) {
		const struct point *caller = point_at(hub, finding->stack[count - 1]);
		if (!caller || !caller->is_found)
			return;
		if (caller->is_leaf)
			continue;
		finding->within = finding->blamed.name;
		finding->stack_count = count;
		finding->blamed = finding->place.operation = finding->stack[count - 1];
		finding->after = finding->before = (struct frame){ 0 };
		finding->has_children = false;
		finding->file = caller->file;
		finding->line = caller->line;
		return;
	}
}

static void annotate(const struct hub *hub, struct finding *finding)
{
	const struct point *point =
		finding->place.callee.name ? NULL : point_at(hub, finding->blamed);
	if (!point)
		return;
	finding->is_call = point->is_call;
	if (point->is_leaf || point->is_call)
		blame_own_function(hub, finding);
	point = point_at(hub, finding->blamed);
	finding->is_function = point && point->is_found;
	finding->is_native =
		point && (point->is_found || !point->file) && finding->kind != FINDING_SLOW;
}

/* The server keeps the history of those that are over. One on a call that has since been followed
 * has been judged again, in more detail. */
static void refine(const struct hub *hub, finding_list *findings)
{
	finding_list refined = { 0 };
	vec_for_each(finding, findings) {
		struct frame frame = finding->blamed;
		bool is_passing = finding->unfinished &&
		                  hub->now_ns - finding->began_ns < SEARCH_SHOWN_AFTER_NS;
		if (finding->ended_ns || is_passing ||
		    map_get(&hub->joiner.followed, frame.service->hash, frame.name->hash) !=
		            MAP_MISSING)
			continue;
		annotate(hub, finding);
		findings_add(&refined, finding);
	}
	vec_free(findings);
	*findings = refined;
}

static bool accepts_probes(const struct hub *hub)
{
	const pattern_list *ignored = &hub->loop_options.config->ignored;
	vec_for_each(point, &hub->observed_points) {
		if (point->kind == POINT_SPAN && !point->skeleton &&
		    patterns_name_point(ignored, point->service, point->name))
			return true;
	}
	return false;
}

void findings_publish(struct hub *hub)
{
	struct report report = { 0 };
	loop_report_so_far(hub->loop, &report);
	bool accepts = accepts_probes(hub);
	pthread_mutex_lock(&hub->board.lock);
	hub->accepts_probes = accepts;
	refine(hub, &report.findings);
	report_free(&hub->report);
	hub->report = report;
	pthread_mutex_unlock(&hub->board.lock);
}

static void take_tips(struct hub *hub, const finding_list *findings)
{
	vec_for_each(finding, findings) {
		if (hub->members.count && hub->tips.count < TIPS_MAX && finding->example_count)
			vec_push(&hub->tips,
			         (struct tip){ finding->blamed,
			                       trace_id_parse(slice_of(
						       finding->examples[0].trace.text)) });
	}
}

/* The stored traces show the same problem, without the probes. */
static bool is_outdone(const struct finding *coarse, const finding_list *searched)
{
	vec_for_each(finding, searched) {
		if (finding->group == coarse->group || finding_passes(finding, coarse->blamed))
			return true;
	}
	return false;
}

/* The stored traces are judged without the probes, and so would blame the caller of one whose
 * variance is accepted. The loop sees the same requests, and has that probe on. */
static bool is_left_to_loop(const struct hub *hub, const struct finding *coarse)
{
	return hub->accepts_probes && point_at(hub, coarse->blamed);
}

static void merge_findings(const struct hub *hub, struct report *report)
{
	finding_list merged = { 0 };
	vec_for_each(finding, &hub->report.findings)
		vec_push(&merged, *finding);
	vec_for_each(finding, &report->findings) {
		if (!is_outdone(finding, &hub->report.findings) && !is_left_to_loop(hub, finding))
			vec_push(&merged, *finding);
	}
	vec_free(&report->findings);
	report->findings = merged;
	if (merged.count)
		report->verdict = VERDICT_FOUND;
	else if (report->verdict == VERDICT_FOUND)
		report->verdict = VERDICT_HEALTHY;
}

static void warn_of_node(const struct member *member, struct report *report)
{
	const char *host = member->status.host->text;
	if (member->status.processes.count && !member_is_connected(member, unix_ns()))
		warnings_add(&report->warnings, "the node on %s has not called since %s", host,
		             timestamp_text(member->heard_ns).text);
	if (member->call.dropped_dispatches)
		warnings_add(&report->warnings,
		             "the node on %s has dropped traces that it could not send", host);
	vec_for_each(warning, &member->status.warnings)
		warnings_add(&report->warnings, "%s: %.*s", host, SLICE_ARGS(warning->bytes));
}

static struct instrumentation *copy_instrumentation(const struct hub *hub)
{
	struct instrumentation *copy = instrumentation_copy(hub->report.instrumentation);
	vec_for_each(member, &hub->members) {
		copy->longest_pause_ns =
			MAX(copy->longest_pause_ns, member->status.longest_pause_ns);
		copy->kernel_events += member->status.kernel_events;
		copy->kernel_events_lost += member->status.kernel_events_lost;
	}
	return copy;
}

void hub_amend(struct hub *hub, struct report *report)
{
	pthread_mutex_lock(&hub->board.lock);
	take_tips(hub, &report->findings);
	if (hub->board.points.count || hub->report.instrumentation->lineage.steps.count) {
		merge_findings(hub, report);
		warnings_add_all(&report->warnings, &hub->report.warnings);
		report->instrumentation = copy_instrumentation(hub);
	}
	vec_for_each(member, &hub->members)
		warn_of_node(member, report);
	if (hub->unscreened_dispatches)
		warnings_add(&report->warnings,
		             "some traces of nodes were dropped, as they were recorded "
		             "without this server's --no-values or --redact");
	if (hub->refused_dispatches)
		warnings_add(&report->warnings,
		             "some traces of nodes were dropped, as too many waited to be joined");
	pthread_mutex_unlock(&hub->board.lock);
}
