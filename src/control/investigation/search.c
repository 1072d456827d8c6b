#include "control/investigation/search.h"

#include <stdio.h>

#include "base/units.h"
#include "control/investigation/decision.h"
#include "control/investigation/exploration.h"
#include "control/investigation/hold.h"
#include "control/investigation/leads.h"
#include "control/investigation/rest.h"

#define SURVEY_REQUESTS_MIN 8
#define SURVEY_SLOW_MIN 2
#define SURVEY_ALL_SLOW_MIN 3
#define BACKTRACKS_MAX 2

void search_free(struct search *search)
{
	vec_free(&search->points);
	vec_free(&search->tried);
	vec_free(&search->anchor_points);
	vec_free(&search->found);
	vec_free(&search->sighted);
	map_free(&search->explored);
	map_free(&search->sightings_by_point);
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

/* Slow requests may take paths that no other does. */
void search_survey(struct scene *scene, struct investigation *investigation,
                   const struct trace *trace)
{
	struct search *search = &investigation->search;
	context_tree_learn(&investigation->tree, &scene->points, trace);
	scene->surveyed_requests++;
	search->surveyed++;
	search->surveyed_slow += leads_is_slow(&search->lead, trace);
}

static void take_as_lead(struct scene *scene, struct search *search, const struct finding *finding,
                         const struct surroundings *surroundings)
{
	search->lead = *finding;
	search->patience = MAX(search->patience, leads_patience(scene, finding));
	if (finding->tentative)
		return;
	search->anchor = *finding;
	search->anchor.unfinished =
		surroundings->hidden.count || exploration_is_due(scene, search, finding);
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

/* They are the cheaper thing to try, and say more than a function's name. */
static bool has_declared_variables(const struct points *points, const point_set *set)
{
	vec_for_each(index, set) {
		const struct point *point = &points->all.items[*index].point;
		if (point->kind == POINT_VARIABLE && !point->is_found)
			return true;
	}
	return false;
}

static void explore(struct scene *scene, struct investigation *investigation,
                    const struct finding *finding, const struct look *look)
{
	investigation->phase = PHASE_EXPLORING;
	investigation->arrived = 0;
	decision_make(scene, investigation, STEP_EXPLORE, finding, look,
	              exploration_begin(scene, &investigation->search));
}

static void follow(struct scene *scene, struct investigation *investigation,
                   const struct finding *finding, const struct look *look, const char *remark)
{
	struct search *search = &investigation->search;
	struct surroundings surroundings = survey_around(scene, investigation, finding);
	take_as_lead(scene, search, finding, &surroundings);

	point_set points = choose_deeper(scene, search, &surroundings);
	investigation->phase = points.count ? PHASE_NARROWING : PHASE_EXPLAINING;
	bool has_variables =
		finding->kind != FINDING_SLOW && investigation->phase == PHASE_EXPLAINING;
	bool explores = !points.count && exploration_is_due(scene, search, finding) &&
	                !(has_variables &&
	                  has_declared_variables(&scene->points, &surroundings.explaining));
	if (has_variables && !explores)
		point_set_add_all(&points, &surroundings.explaining);
	point_set_add_all(&points, &surroundings.shown);
	point_set_add_all(&points, &surroundings.bounds);
	point_set_add_all(&points, &search->anchor_points);
	point_set_replace(&search->points, points);
	surroundings_free(&surroundings);
	if (explores)
		explore(scene, investigation, finding, look);
	else
		decision_make(scene, investigation, STEP_NARROW, look ? finding : NULL, look,
		              remark);
}

bool search_could_go_deeper(struct scene *scene, const struct finding *lead)
{
	return points_any_switchable(&scene->points) ||
	       exploration_is_due(scene, &(struct search){ 0 }, lead);
}

static void begin_survey(struct scene *scene, struct investigation *investigation,
                         const struct finding *lead, const struct look *look, const char *remark)
{
	investigation->phase = PHASE_SURVEYING;
	investigation->search.surveyed = investigation->search.surveyed_slow = 0;
	decision_make(scene, investigation, STEP_SURVEY, lead, look, remark);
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
	search->anchor.unfinished = search_could_go_deeper(scene, lead);
	if (points_any_switchable(&scene->points))
		begin_survey(scene, investigation, lead, look, "recording a few in full");
	else
		follow(scene, investigation, lead, look, NULL);
}

void search_end_exploration_if_done(struct scene *scene, struct investigation *investigation)
{
	struct search *search = &investigation->search;
	size_t known_count = search->surveyed_found;
	if (!exploration_is_over(scene, investigation))
		return;
	search->surveyed_found = search->found.count;
	struct finding lead = search->lead;
	if (search->found.count == known_count) {
		follow(scene, investigation, &lead, NULL, "that showed nothing new");
		return;
	}
	char remark[128];
	snprintf(remark, sizeof(remark),
	         "that led to %zu points; recording a few requests with them",
	         search->found.count - known_count);
	begin_survey(scene, investigation, NULL, NULL, remark);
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

/* In a process that was attached to, a point is listed only when it is first reached. */
static bool has_missed_points(const struct points *points, const point_set *surveyed)
{
	for (uint32_t i = 0; i < points->all.count; i++) {
		const struct point_state *state = &points->all.items[i];
		if (point_is_switchable(state) && !state->point.is_found &&
		    !point_set_has(surveyed, i))
			return true;
	}
	return false;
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
	size_t wanted =
		search->lead.kind == FINDING_SLOW ? SURVEY_ALL_SLOW_MIN : SURVEY_REQUESTS_MIN;
	bool saw_enough = search->surveyed >= wanted && search->surveyed_slow >= SURVEY_SLOW_MIN;
	if (!saw_all && !saw_enough && search->surveyed < search->patience)
		return;
	if (has_missed_points(&scene->points, &investigation->wanted)) {
		begin_survey(scene, investigation, NULL, NULL,
		             "more points have appeared; recording a few in full again");
		return;
	}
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

/* By something that the program or its host has said, so that no function's name would add much. */
static bool is_explained(const struct finding *finding)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		enum variable_source source = finding->variables[i].source;
		if (source == VARIABLE_ATTRIBUTE || source == VARIABLE_PROCESS)
			return true;
	}
	return false;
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
	if (waiting.ripe && !is_explained(finding) &&
	    exploration_is_due(scene, &investigation->search, finding))
		explore(scene, investigation, finding, look);
	else if (waiting.ripe)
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
	if (latest && investigation->phase != PHASE_SURVEYING &&
	    investigation->phase != PHASE_EXPLORING) {
		struct surroundings surroundings = survey_around(scene, investigation, latest);
		finding = *latest;
		finding.unfinished =
			surroundings.hidden.count || exploration_is_due(scene, search, latest);
		surroundings_free(&surroundings);
	} else if (!search->has_anchor) {
		return;
	}
	finding.began_ns = search->opening.began_ns;
	findings_add(findings, &finding);
}
