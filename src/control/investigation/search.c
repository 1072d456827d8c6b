#include "control/investigation/search.h"

#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "control/investigation/decision.h"
#include "control/investigation/ending.h"
#include "control/investigation/exploration.h"
#include "control/investigation/layer.h"
#include "control/investigation/leads.h"
#include "control/investigation/survey.h"

#define BACKTRACKS_MAX 2
#define SIDESTEPS_MAX 4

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

struct surroundings search_surroundings(struct scene *scene,
                                        const struct investigation *investigation,
                                        const struct finding *finding)
{
	return surroundings_of(finding, &investigation->tree, &scene->points, &investigation->view);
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

/* Arguments cost little beside their calls. Kept on from the survey, they spare a cycle. */
static void add_found_variables(const struct points *points, const struct search *search,
                                point_set *set)
{
	vec_for_each(index, &search->found) {
		const struct point_state *state = &points->all.items[*index];
		if (state->point.kind == POINT_VARIABLE && point_is_switchable(state))
			point_set_add(set, *index);
	}
}

static void explore(struct scene *scene, struct investigation *investigation,
                    const struct finding *finding, const struct look *look)
{
	investigation->phase = PHASE_EXPLORING;
	investigation->arrived = 0;
	decision_make(scene, investigation, STEP_EXPLORE, finding, look,
	              exploration_begin(scene, investigation));
}

static bool is_call(struct scene *scene, const struct finding *finding)
{
	uint32_t point = points_find_operation(&scene->points, finding->place.operation);
	return point != POINT_NONE && !finding->place.callee.name &&
	       scene->points.all.items[point].point.is_call;
}

static void follow(struct scene *scene, struct investigation *investigation,
                   const struct finding *finding, const struct look *look, const char *remark)
{
	struct search *search = &investigation->search;
	struct surroundings surroundings = search_surroundings(scene, investigation, finding);
	take_as_lead(scene, search, finding, &surroundings);

	point_set points = choose_deeper(scene, search, &surroundings);
	investigation->phase = points.count ? PHASE_NARROWING : PHASE_EXPLAINING;
	bool has_variables =
		finding->kind != FINDING_SLOW && investigation->phase == PHASE_EXPLAINING;
	bool explores = !points.count && exploration_is_due(scene, search, finding) &&
	                !(has_variables &&
	                  has_declared_variables(&scene->points, &surroundings.explaining));
	if ((has_variables || is_call(scene, finding)) && !explores)
		point_set_add_all(&points, &surroundings.explaining);
	if (finding->kind != FINDING_SLOW && investigation->phase == PHASE_NARROWING)
		add_found_variables(&scene->points, search, &points);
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

static void descend(struct scene *scene, struct investigation *investigation,
                    const struct finding *lead, const struct look *look)
{
	if (points_any_switchable(&scene->points))
		survey_begin(scene, investigation, lead, look, "recording a few in full");
	else
		follow(scene, investigation, lead, look, NULL);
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
	investigation->phase = PHASE_LAYERING;
	if (scene->strategy->kernel == KERNEL_FIRST && layer_is_wanted(scene, investigation))
		decision_make(scene, investigation, STEP_LAYER, lead, look,
		              "asking the kernel what that waits for");
	else
		descend(scene, investigation, lead, look);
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
	size_t new_count = search->found.count - known_count;
	char remark[128];
	snprintf(remark, sizeof(remark),
	         "that led to %zu point%s; recording a few requests with %s", new_count,
	         plural(new_count), new_count == 1 ? "it" : "them");
	survey_begin(scene, investigation, NULL, NULL, remark);
}

void search_end_survey_if_done(struct scene *scene, struct investigation *investigation)
{
	const struct search *search = &investigation->search;
	if (!survey_is_over(scene, investigation))
		return;
	if (survey_has_missed_points(&scene->points, &investigation->wanted)) {
		survey_begin(scene, investigation, NULL, NULL,
		             "more points have appeared; recording a few in full again");
		return;
	}
	if (survey_pin_owners(&scene->points, &investigation->tree)) {
		ending_start_afresh(scene, investigation);
		return;
	}

	char remark[128];
	snprintf(remark, sizeof(remark), "%s requests showed %s calling context%s",
	         count_text(search->surveyed).text,
	         count_text(investigation->tree.nodes.count).text,
	         plural(investigation->tree.nodes.count));
	struct finding lead = search->lead;
	follow(scene, investigation, &lead, NULL, remark);
}

/* By something that the program or its host has said, so that no function's name would add much. */
static bool is_explained(const struct finding *finding)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		enum variable_source source = finding->variables[i].source;
		if ((source == VARIABLE_ATTRIBUTE || source == VARIABLE_PROCESS) &&
		    finding->variables[i].name != REQUEST_BYTES_KEY)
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
			ending_back_out(scene, investigation);
		return;
	}
	/* A few stalls where every request is slow are no reason to wait for a dozen more. */
	if (investigation->search.lead.kind != FINDING_SLOW || finding->kind == FINDING_SLOW) {
		struct surroundings around = search_surroundings(scene, investigation, finding);
		take_as_lead(scene, &investigation->search, finding, &around);
		surroundings_free(&around);
	}
	if (!waiting.ripe)
		return;
	if (!is_explained(finding) && exploration_is_due(scene, &investigation->search, finding)) {
		explore(scene, investigation, finding, look);
	} else if (survey_is_in_doubt(scene, investigation, finding)) {
		investigation->search.is_thorough = true;
		survey_begin(scene, investigation, finding, look,
		             "recording more in full, in case that is a rare call");
	} else if (!layer_is_awaited(scene, investigation, finding)) {
		ending_conclude(scene, investigation, finding, look);
	}
}

static void weigh_layer(struct scene *scene, struct investigation *investigation,
                        const struct finding *finding, const struct look *look)
{
	struct search *search = &investigation->search;
	if (layer_is_awaited(scene, investigation, finding))
		return;
	search->lead = *finding;
	search->anchor.wait = finding->wait;
	descend(scene, investigation, finding, look);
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

	if (next && investigation->phase == PHASE_LAYERING)
		weigh_layer(scene, investigation, next, &look);
	else if (next && is_explaining &&
	         (place_equals(next->place, search->lead.place) ||
	          ++search->sidesteps > SIDESTEPS_MAX))
		weigh_explanation(scene, investigation, next, &look, waiting);
	else if (next)
		follow(scene, investigation, next, &look, NULL);
	else if (waiting.overdue)
		ending_back_out(scene, investigation);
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
		struct surroundings surroundings =
			search_surroundings(scene, investigation, latest);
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
