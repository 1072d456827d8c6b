#include "control/investigation/ending.h"

#include "base/units.h"
#include "control/investigation/decision.h"
#include "control/investigation/exploration.h"
#include "control/investigation/hold.h"
#include "control/investigation/rest.h"
#include "control/investigation/search.h"

static void close_search(struct investigation *investigation)
{
	search_free(&investigation->search);
	investigation->phase = PHASE_WATCHING;
}

void ending_start_afresh(struct scene *scene, struct investigation *investigation)
{
	investigation->over_ns = scene->now_ns;
	close_search(investigation);
	decision_make(scene, investigation, STEP_DISMISS, NULL, NULL,
	              "the configuration names a variable, whose span now stays on; looking again");
}

void ending_forget_all(struct scene *scene, struct investigation *investigation)
{
	bool was_at_work = investigation->held.count || investigation->phase != PHASE_WATCHING;
	vec_for_each(held, &investigation->held)
		vec_free(&held->points);
	investigation->held.count = investigation->rests.count = 0;
	investigation->over_ns = investigation->since_ns = scene->now_ns;
	close_search(investigation);
	if (was_at_work)
		decision_make(scene, investigation, STEP_DISMISS, NULL, NULL,
		              "the configuration has changed; looking again");
}

/* Noise can keep a search from the bottom: it catches no stack, or it uses up its backtracks. A
 * recording would do the same again. */
static bool stops_short(struct scene *scene, const struct search *search,
                        const struct finding *finding, const struct surroundings *surroundings)
{
	bool has_given_up = surroundings->hidden.count && !finding->is_spread && !scene->period_ns;
	return has_given_up || exploration_was_blind(scene, search, finding);
}

void ending_conclude(struct scene *scene, struct investigation *investigation,
                     const struct finding *finding, const struct look *look)
{
	struct search *search = &investigation->search;
	struct surroundings surroundings = search_surroundings(scene, investigation, finding);
	struct held held = {
		.finding = *finding,
		.points = surroundings.shown,
		.stops_short = stops_short(scene, search, finding, &surroundings),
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

	if (held.stops_short) /* the same requests would mislead the next search too */
		investigation->since_ns = MAX(investigation->since_ns, scene->settled_ns);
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

void ending_abandon(struct scene *scene, struct investigation *investigation, const char *reason)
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
void ending_back_out(struct scene *scene, struct investigation *investigation)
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
		ending_conclude(scene, investigation, &spread, &coarse);
	} else if (found || (scene->period_ns && !search->confirmed)) {
		dismiss(scene, investigation, "no one place beneath it stands out");
	} else {
		ending_abandon(scene, investigation, "the problem no longer shows");
	}
	look_free(&coarse);
	vec_free(&view);
}
