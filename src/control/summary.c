/* What a loop has to report when it ends. */
#include "analysis/edges/grouping.h"
#include "analysis/variance/diagnose.h"
#include "base/text.h"
#include "base/units.h"
#include "control/investigation/layer.h"
#include "control/investigation/look.h"
#include "control/outline.h"
#include "control/state.h"

/* The requests to describe a type by: those that show its findings, or else all that are kept. */
static void collect_recent(struct scene *scene, const struct investigation *investigation,
                           trace_list *out, struct arena *arena)
{
	size_t first = out->count;
	if (investigation->held.count)
		look_collect(scene, investigation, (struct look_options){ 0 }, out, arena);
	if (out->count - first >= scene->config->thresholds.min_requests)
		return;

	out->count = first;
	const point_set no_points = { 0 };
	vec_for_each(trace, &investigation->window.traces) {
		if ((*trace)->spans[0].start_ns >= scene->reconsidered_ns)
			vec_push(out, points_project(&scene->points, &no_points, *trace, arena));
	}
}

static void report_groups(struct scene *scene, struct report *report)
{
	trace_list recent = { 0 };
	struct arena arena = { 0 };
	vec_for_each(each, &scene->investigations) {
		if (!(*each)->is_inner)
			collect_recent(scene, *each, &recent, &arena);
	}
	vec_sort(&recent, trace_compare_starts);
	diagnose_traces(recent.items, recent.count, scene->config, report);
	totals_fill_groups(&scene->totals, report);
	vec_free(&recent);
	arena_free(&arena);
}

/* On a recording, the moment of its first pass. */
static int64_t original_time(const struct scene *scene, int64_t ns)
{
	if (!ns || !scene->period_ns)
		return ns;
	return scene->start_ns + (ns - scene->start_ns - 1) % scene->period_ns + 1;
}

/* While a server works on a slow request, others wait for it in the link. */
static void demote_links_to_the_slow(finding_list *findings)
{
	finding_list ranked = { 0 };
	vec_for_each(link, findings) {
		vec_for_each(inner, findings)
			link->waits_for_others |= link->place.callee.name &&
			                          inner->group != link->group &&
			                          !inner->place.callee.name && !inner->ended_ns &&
			                          inner->kind == FINDING_VARIANCE &&
			                          frame_equals(inner->stack[0], link->place.callee);
		findings_add(&ranked, link);
	}
	vec_free(findings);
	*findings = ranked;
}

static bool has_finding_in(const finding_list *findings, const struct symbol *group)
{
	vec_for_each(finding, findings) {
		if (finding->group == group)
			return true;
	}
	return false;
}

/* A search may have begun on a faint lead that all requests together have since made plain. */
static void add_unsearched(const struct scene *scene, const finding_list *coarse,
                           finding_list *findings)
{
	vec_for_each(finding, coarse) {
		vec_for_each(each, &scene->investigations) {
			if ((*each)->phase == PHASE_WATCHING ||
			    (*each)->search.opening.group != finding->group ||
			    has_finding_in(findings, finding->group))
				continue;
			finding->unfinished = true;
			finding->began_ns = (*each)->search.opening.began_ns;
			findings_add(findings, finding);
		}
	}
}

static void report_findings(struct scene *scene, struct report *report)
{
	finding_list coarse = report->findings;
	report->findings = (finding_list){ 0 };
	vec_for_each(each, &scene->investigations)
		investigation_report(scene, *each, &report->findings);
	vec_for_each(finding, &scene->past)
		findings_add(&report->findings, finding);
	add_unsearched(scene, &coarse, &report->findings);
	vec_free(&coarse);
	demote_links_to_the_slow(&report->findings);

	vec_for_each(finding, &report->findings) {
		uint32_t point = points_find_operation(&scene->points, finding->blamed);
		if (!finding->file && point != POINT_NONE) {
			finding->file = scene->points.all.items[point].point.file;
			finding->line = scene->points.all.items[point].point.line;
		}
		finding->ended_ns = original_time(scene, finding->ended_ns);
		finding->began_ns = original_time(scene, finding->began_ns);
		if (finding->ended_ns)
			finding->began_ns = MIN(finding->began_ns, finding->ended_ns);
	}
	if (report->findings.count)
		report->verdict = VERDICT_FOUND;
	else if (report->verdict == VERDICT_FOUND)
		report->verdict = VERDICT_HEALTHY;
}

static void warn_of_unmatched(const struct points *points, const glob_list *globs, const char *verb,
                              struct warnings *warnings)
{
	vec_for_each(glob, globs) {
		glob_list one = { .items = glob, .count = 1 };
		size_t matched = 0;
		size_t in_skeleton = 0;
		vec_for_each(state, &points->all) {
			bool matches =
				globs_name_point(&one, state->point.service, state->point.name);
			matched += matches;
			in_skeleton += matches && state->point.skeleton;
		}
		if (!matched)
			warnings_add(warnings, "no point to %s matches '%s'", verb, (*glob)->text);
		else if (matched == in_skeleton && strcmp(verb, "ban") == 0)
			warnings_add(warnings, "cannot ban '%s': the skeleton is always on",
			             (*glob)->text);
	}
}

static void report_warnings(const struct loop *loop, struct warnings *warnings)
{
	const struct scene *scene = &loop->scene;
	warnings_add_all(warnings, &scene->warnings);
	warn_of_unmatched(&scene->points, &scene->config->pinned, "pin", warnings);
	warn_of_unmatched(&scene->points, &scene->config->banned, "ban", warnings);
	if (loop->was_deferred)
		warnings_add(warnings,
		             "the budget had no room for points that were wanted, beside the "
		             "skeleton and those pinned; raise --budget");
	if (loop->untimed)
		warnings_add(
			warnings,
			"%s request%s left out of the latencies, whose start or end was not seen",
			count_text(loop->untimed).text, plural(loop->untimed));
	if (loop->unwatched)
		warnings_add(warnings, "more than %d request types: %s requests were not diagnosed",
		             GROUPS_MAX, count_text(loop->unwatched).text);
}

static struct instrumentation *report_instrumentation(struct loop *loop)
{
	struct scene *scene = &loop->scene;
	struct instrumentation *out = NEW(struct instrumentation, 1);
	*out = (struct instrumentation){
		.cycles = MAX(scene->cycles, 1), /* watching is a cycle too */
		.peak_enabled = loop->peak_enabled,
		.available = scene->points.by_source.count,
		.surveyed_requests = scene->surveyed_requests,
		.dropped = loop->meter.usage.dropped,
		.overhead = meter_overhead(&loop->meter),
		.bytes_per_s = meter_bytes_per_s(&loop->meter),
		.cpu_share_allowed = loop->budget.cpu_share,
		.bytes_per_s_allowed = loop->budget.bytes_per_s,
		.search_space = outline_search_space(scene),
		.start_ns = scene->start_ns,
		.lineage = lineage_copy(&scene->lineage),
	};
	vec_for_each(step, &out->lineage.steps)
		step->time_ns = original_time(scene, step->time_ns);

	point_set enabled = loop_enabled_points(loop);
	vec_for_each(point, &enabled) {
		const struct point_state *state = &scene->points.all.items[*point];
		if (state->was_hit)
			vec_push(&out->points, point_name_of(&state->point));
	}
	out->enabled = points_count(&scene->points, &enabled);
	vec_free(&enabled);
	return out;
}

void loop_report(struct loop *loop, struct report *report)
{
	report_groups(&loop->scene, report);
	loop_report_so_far(loop, report);
}

void loop_report_so_far(struct loop *loop, struct report *report)
{
	report_findings(&loop->scene, report);
	report_warnings(loop, &report->warnings);
	layer_warn(&loop->scene, &report->findings, &report->warnings);
	report->instrumentation = report_instrumentation(loop);
}

void loop_list_requests(const struct loop *loop, const struct report *report, struct selection *out)
{
	exhibits_list_requests(&loop->exhibits, &loop->scene, report, out);
}
