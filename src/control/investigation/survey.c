#include "control/investigation/survey.h"

#include "control/investigation/decision.h"
#include "control/investigation/leads.h"

#define SURVEY_REQUESTS_MIN 8
#define SURVEY_SLOW_MIN 2
#define SURVEY_ALL_SLOW_MIN 3
#define TAIL_PART_MIN 0.2

void survey_begin(struct scene *scene, struct investigation *investigation,
                  const struct finding *lead, const struct look *look, const char *remark)
{
	investigation->phase = PHASE_SURVEYING;
	investigation->search.surveyed = investigation->search.surveyed_slow = 0;
	decision_make(scene, investigation, STEP_SURVEY, lead, look, remark);
}

/* An early lead may have so few slow requests that an ordinary one is among its examples. */
static bool shows_lead(const struct finding *lead, const struct trace *trace)
{
	return leads_is_slow(lead, trace) &&
	       (lead->kind == FINDING_SLOW ||
	        (double)span_duration_ns(trace->spans) >= TAIL_PART_MIN * lead->tail_ns);
}

/* Slow requests may take paths that no other does. */
void survey_add(struct scene *scene, struct investigation *investigation, const struct trace *trace)
{
	struct search *search = &investigation->search;
	context_tree_learn(&investigation->tree, &scene->points, trace);
	scene->surveyed_requests++;
	search->surveyed++;
	search->surveyed_slow += shows_lead(&search->lead, trace);
}

bool survey_is_over(const struct scene *scene, const struct investigation *investigation)
{
	const struct search *search = &investigation->search;
	bool saw_all =
		scene->period_ns && scene->settled_ns - investigation->since_ns >= scene->period_ns;
	size_t wanted =
		search->lead.kind == FINDING_SLOW ? SURVEY_ALL_SLOW_MIN : SURVEY_REQUESTS_MIN;
	bool saw_enough = search->surveyed >= wanted && search->surveyed_slow >= SURVEY_SLOW_MIN;
	return saw_all || (saw_enough && !search->is_thorough) ||
	       search->surveyed >= search->patience;
}

/* A survey's slow requests may all have been slow for a cause that is known. It has then missed the
 * calls of this one, whose time looks like their caller's own. A live program's stacks show that.
 */
bool survey_is_in_doubt(const struct scene *scene, const struct investigation *investigation,
                        const struct finding *finding)
{
	return investigation->held.count && investigation->search.surveyed &&
	       !investigation->search.is_thorough && !scene->can_explore &&
	       finding->kind != FINDING_SLOW && !finding->place.callee.name &&
	       !finding_is_explained(finding);
}

/* In a process that was attached to, a point is listed only when it is first reached. */
bool survey_has_missed_points(const struct points *points, const point_set *surveyed)
{
	for (uint32_t i = 0; i < points->all.count; i++) {
		const struct point_state *state = &points->all.items[i];
		if (point_is_switchable(state) && !state->point.is_found &&
		    !point_set_has(surveyed, i))
			return true;
	}
	return false;
}

/* A variable is recorded only with its span, and only a survey shows which span that is. */
bool survey_pin_owners(struct points *points, const struct context_tree *tree)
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
