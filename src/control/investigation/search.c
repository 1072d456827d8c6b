#include "control/investigation/search.h"

#include <stdio.h>

#include "base/units.h"
#include "control/investigation/decision.h"
#include "control/investigation/hold.h"
#include "control/investigation/leads.h"
#include "control/investigation/rest.h"

#define SURVEY_REQUESTS_MIN 8
#define SURVEY_SLOW_MIN 2
#define BACKTRACKS_MAX 2

void search_free(struct search *search)
{
	vec_free(&search->points);
	vec_free(&search->tried);
	vec_free(&search->anchor_points);
	*search = (struct search){ 0 };
}

static void close_search(struct investigation *investigation)
{
	search_free(&investigation->search);
	investigation->phase = PHASE_WATCHING;
}

static struct surroundings survey_around(struct scene *scene,
                                         const struct investigation *investigation,
                                         const struct finding *finding)
{
	return surroundings_of(finding, &investigation->tree, &scene->points, &investigation->view);
}

void search_open(struct scene *scene, struct investigation *investigation,
                 const struct finding *lead, const struct look *look)
{
	struct search *search = &investigation->search;
	*search = (struct search){
		.opening = *lead,
		.lead = *lead,
		.patience = leads_patience(scene, lead),
		.anchor = *lead,
		.has_anchor = !lead->tentative,
	};
	search->opening.began_ns = scene->now_ns;
	search->anchor.unfinished = points_any_switchable(&scene->points);
	investigation->phase = PHASE_SURVEYING;
	decision_make(scene, investigation, STEP_SURVEY, lead, look, "recording a few in full");
}

/* Slow requests may take paths that no other does. */
void search_survey(struct scene *scene, struct investigation *investigation,
                   const struct trace *trace)
{
	struct search *search = &investigation->search;
	const struct finding *lead = &search->lead;
	double slow_ns =
		(lead->latency.p50_ns + lead->examples[lead->example_count - 1].latency_ns) / 2;
	context_tree_learn(&investigation->tree, &scene->points, trace);
	scene->surveyed_requests++;
	search->surveyed++;
	search->surveyed_slow +=
		lead->kind == FINDING_SLOW || (double)span_duration_ns(trace->spans) >= slow_ns;
}

static void take_as_lead(struct scene *scene, struct search *search, const struct finding *finding,
                         const struct surroundings *surroundings)
{
	search->lead = *finding;
	search->patience = MAX(search->patience, leads_patience(scene, finding));
	if (finding->tentative)
		return;
	search->anchor = *finding;
	search->anchor.unfinished = surroundings->hidden.count > 0;
	search->has_anchor = true;
	search->anchor_points.count = 0;
	point_set_add_all(&search->anchor_points, &surroundings->shown);
}

/* The points to turn on next; none if the lead is at the bottom. */
static point_set choose_deeper(const struct scene *scene, struct search *search,
                               const struct surroundings *surroundings)
{
	if (!surroundings->hidden.count)
		return (point_set){ 0 };
	point_set deeper = scene->strategy->choose(surroundings);
	point_set untried = point_set_without(&deeper, &search->tried);
	if (!untried.count && ++search->backtracks > BACKTRACKS_MAX)
		vec_free(&deeper);
	point_set_add_all(&search->tried, &untried);
	vec_free(&untried);
	return deeper;
}

static void follow(struct scene *scene, struct investigation *investigation,
                   const struct finding *finding, const struct look *look, const char *remark)
{
	struct search *search = &investigation->search;
	struct surroundings surroundings = survey_around(scene, investigation, finding);
	take_as_lead(scene, search, finding, &surroundings);

	point_set points = choose_deeper(scene, search, &surroundings);
	investigation->phase = points.count ? PHASE_NARROWING : PHASE_EXPLAINING;
	if (investigation->phase == PHASE_EXPLAINING)
		point_set_add_all(&points, &surroundings.explaining);
	point_set_add_all(&points, &surroundings.shown);
	point_set_add_all(&points, &surroundings.bounds);
	point_set_add_all(&points, &search->anchor_points);
	point_set_replace(&search->points, points);
	surroundings_free(&surroundings);
	decision_make(scene, investigation, STEP_NARROW, look ? finding : NULL, look, remark);
}

/* A variable is recorded only with its span, and only a survey shows which span that is. */
static bool pin_owners_of_pinned(struct points *points, const struct context_tree *tree)
{
	bool pinned_any = false;
	vec_for_each(node, &tree->nodes) {
		if (node->point == POINT_NONE ||
		    !point_is_switchable(&points->all.items[node->point]))
			continue;
		bool is_owner = false;
		vec_for_each(variable, &node->variables) {
			const struct point_state *state = &points->all.items[*variable];
			is_owner |= state->fixed && !state->point.skeleton;
		}
		points->all.items[node->point].fixed = is_owner;
		pinned_any |= is_owner;
	}
	return pinned_any;
}

static void start_afresh(struct scene *scene, struct investigation *investigation)
{
	investigation->over_ns = scene->now_ns;
	close_search(investigation);
	decision_make(scene, investigation, STEP_DISMISS, NULL, NULL,
	              "the configuration names a variable, whose span now stays on; looking again");
}

void search_end_survey_if_done(struct scene *scene, struct investigation *investigation)
{
	const struct search *search = &investigation->search;
	bool saw_all =
		scene->period_ns && scene->settled_ns - investigation->since_ns >= scene->period_ns;
	bool saw_enough =
		search->surveyed >= SURVEY_REQUESTS_MIN && search->surveyed_slow >= SURVEY_SLOW_MIN;
	if (!saw_all && !saw_enough && search->surveyed < search->patience)
		return;
	if (pin_owners_of_pinned(&scene->points, &investigation->tree)) {
		start_afresh(scene, investigation);
		return;
	}

	char remark[128];
	snprintf(remark, sizeof(remark), "%s requests showed %s calling contexts",
	         count_text(search->surveyed).text,
	         count_text(investigation->tree.nodes.count).text);
	struct finding lead = search->lead;
	follow(scene, investigation, &lead, NULL, remark);
}

static void conclude(struct scene *scene, struct investigation *investigation,
                     const struct finding *finding, const struct look *look)
{
	struct search *search = &investigation->search;
	struct surroundings surroundings = survey_around(scene, investigation, finding);
	struct held held = {
		.finding = *finding,
		.points = surroundings.shown,
		.patience = search->patience,
		.level_ns = look_level_ns(look, finding->kind),
		.shown_ns = scene->settled_ns,
	};
	held.finding.began_ns = search->opening.began_ns;
	point_set given_up = point_set_without(&surroundings.bounds, &held.points);
	held.hides_points = given_up.count || surroundings.hidden.count;
	vec_free(&given_up);
	surroundings.shown = (point_set){ 0 };
	surroundings_free(&surroundings);

	if (!hold_add(investigation, held))
		rest_begin(scene, investigation, &search->opening);
	close_search(investigation);
	decision_make(scene, investigation, STEP_CONCLUDE, finding, look, "that is the finding");
}

static void dismiss(struct scene *scene, struct investigation *investigation, const char *reason)
{
	rest_begin(scene, investigation, &investigation->search.opening);
	close_search(investigation);
	decision_make(scene, investigation, STEP_DISMISS, NULL, NULL, reason);
}

void search_abandon(struct scene *scene, struct investigation *investigation, const char *reason)
{
	struct search *search = &investigation->search;
	if (investigation->phase == PHASE_WATCHING)
		return;
	search->anchor.began_ns = search->opening.began_ns;
	if (search->confirmed)
		hold_file_as_over(scene, investigation, &search->anchor);
	else if (search->has_anchor)
		warnings_add(&scene->warnings,
		             "%s: some requests were slow, such as %s (%s against a usual %s), but "
		             "that stopped before it could be traced",
		             search->anchor.group->text, search->anchor.examples[0].trace.text,
		             duration_text(search->anchor.examples[0].latency_ns).text,
		             duration_text(search->anchor.latency.p50_ns).text);
	investigation->over_ns = scene->settled_ns;
	close_search(investigation);
	decision_make(scene, investigation, STEP_END, NULL, NULL, reason);
}

static const struct finding *find_anchor_in(const struct look *look, const struct search *search)
{
	vec_for_each(finding, &look->report.findings) {
		if (!finding->tentative && finding->kind == search->anchor.kind &&
		    frame_equals(finding->place.operation, search->anchor.place.operation))
			return finding;
	}
	return NULL;
}

/* Nothing beneath the anchor stands out. If the same requests, seen coarsely, still show the
 * problem there, it is spread over many of its calls, as a process's pauses are. If not, it has
 * gone. */
static void back_out(struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	if (!search->has_anchor) {
		dismiss(scene, investigation, "nothing sets this apart from ordinary noise");
		return;
	}
	point_set view = { 0 };
	point_set_add_all(&view, &search->anchor_points);
	vec_for_each(held, &investigation->held)
		point_set_add_all(&view, &held->points);
	struct look coarse = look_at(scene, investigation, (struct look_options){ .view = &view });

	const struct finding *found = find_anchor_in(&coarse, search);
	if (found && found->kind == FINDING_VARIANCE && !investigation->held.count) {
		struct finding spread = *found;
		spread.is_spread = true;
		conclude(scene, investigation, &spread, &coarse);
	} else if (found || (scene->period_ns && !search->confirmed)) {
		dismiss(scene, investigation, "no one place beneath it stands out");
	} else {
		search_abandon(scene, investigation, "the problem no longer shows");
	}
	look_free(&coarse);
	vec_free(&view);
}

static void weigh_explanation(struct scene *scene, struct investigation *investigation,
                              const struct finding *finding, const struct look *look,
                              struct waiting waiting)
{
	if (finding->tentative) {
		if (waiting.overdue)
			back_out(scene, investigation);
		return;
	}
	struct surroundings surroundings = survey_around(scene, investigation, finding);
	take_as_lead(scene, &investigation->search, finding, &surroundings);
	surroundings_free(&surroundings);
	if (waiting.ripe)
		conclude(scene, investigation, finding, look);
}

void search_advance(struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	bool is_explaining = investigation->phase == PHASE_EXPLAINING;
	struct look look = look_at(scene, investigation,
	                           (struct look_options){ .with_others = is_explaining });
	investigation->looked_at = look.count;
	struct waiting waiting = leads_waiting(scene, investigation, &look);
	const struct finding *next = leads_choose(scene, investigation, &look, waiting);
	search->confirmed |= next && !next->tentative;

	if (next && is_explaining &&
	    (place_equals(next->place, search->lead.place) ||
	     ++search->backtracks > 2 * BACKTRACKS_MAX))
		weigh_explanation(scene, investigation, next, &look, waiting);
	else if (next)
		follow(scene, investigation, next, &look, NULL);
	else if (waiting.overdue)
		back_out(scene, investigation);
	look_free(&look);
}

void search_report(struct scene *scene, const struct investigation *investigation,
                   const struct look *look, finding_list *findings)
{
	const struct search *search = &investigation->search;
	const struct finding *latest =
		leads_choose(scene, investigation, look, (struct waiting){ 0 });
	struct finding finding = search->anchor;
	if (latest && investigation->phase != PHASE_SURVEYING) {
		struct surroundings surroundings = survey_around(scene, investigation, latest);
		finding = *latest;
		finding.unfinished = surroundings.hidden.count > 0;
		surroundings_free(&surroundings);
	} else if (!search->has_anchor) {
		return;
	}
	finding.began_ns = search->opening.began_ns;
	findings_add(findings, &finding);
}
