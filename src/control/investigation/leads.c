#include "control/investigation/leads.h"

#include "control/investigation/hold.h"

#define SHOWINGS 12 /* of a rare event, in one patience */
#define PATIENCES_OVERDUE 4
#define QUIETS_OVERDUE 2
/* A lead far smaller than the last is something else, seen while the problem pauses. */
#define IMPACT_PART_MIN 0.3

bool leads_is_slow(const struct finding *lead, const struct trace *trace)
{
	double slow_ns =
		(lead->latency.p50_ns + lead->examples[lead->example_count - 1].latency_ns) / 2;
	return lead->kind == FINDING_SLOW || (double)span_duration_ns(trace->spans) >= slow_ns;
}

size_t leads_patience(const struct scene *scene, const struct finding *lead)
{
	if (lead->kind == FINDING_SLOW) /* every request shows it */
		return scene->config->thresholds.min_requests / 2;
	double least = 3 * (double)scene->config->thresholds.min_requests;
	return (size_t)fmin(fmax(SHOWINGS * lead->rarity, least), WINDOW_REQUESTS_MAX / 2.0);
}

/* Waiting costs nothing on a recording, so there only all of it is enough to give up. */
struct waiting leads_waiting(const struct scene *scene, const struct investigation *investigation,
                             const struct look *look)
{
	size_t patience = investigation->search.patience;
	int64_t waited_ns = scene->settled_ns - investigation->since_ns;
	bool waited_long =
		scene->period_ns
			? waited_ns >= scene->period_ns
			: waited_ns >= QUIETS_OVERDUE * hold_quiet_ns(scene, investigation);
	return (struct waiting){
		.ripe = look->exhausted || look->count >= patience,
		.overdue = waited_long &&
		           (look->exhausted || look->count >= PATIENCES_OVERDUE * patience),
	};
}

static bool is_beneath_lead(struct scene *scene, const struct search *search,
                            const struct finding *finding)
{
	if (finding_passes(finding, search->lead.place.operation))
		return true;
	/* A function that many call may cost most under another caller. */
	uint32_t point = points_find_operation(&scene->points, finding->place.operation);
	return point_set_has(&search->points, point) &&
	       !point_set_has(&search->anchor_points, point);
}

static bool will_do(const struct search *search, const struct finding *finding, bool is_beneath,
                    struct waiting waiting)
{
	const struct finding *lead = &search->lead;
	if (finding->kind != lead->kind)
		return !finding->tentative &&
		       (finding->kind == FINDING_VARIANCE || waiting.overdue);
	if (!waiting.overdue && finding->impact_ns < IMPACT_PART_MIN * lead->impact_ns)
		return false;
	if (finding->tentative)
		return is_beneath && waiting.ripe;
	return is_beneath || waiting.ripe;
}

const struct finding *leads_choose(struct scene *scene, const struct investigation *investigation,
                                   const struct look *look, struct waiting waiting)
{
	const struct search *search = &investigation->search;
	const struct finding *best = NULL;
	int best_merit = -1;
	vec_for_each(finding, &look->report.findings) {
		bool is_beneath = is_beneath_lead(scene, search, finding);
		if (hold_covers(investigation, finding) ||
		    !will_do(search, finding, is_beneath, waiting))
			continue;
		bool is_side_issue =
			finding->kind == FINDING_SLOW && search->lead.kind != FINDING_SLOW;
		int merit = is_side_issue ? 0 : 1 + 2 * !finding->tentative + is_beneath;
		if (merit > best_merit) {
			best = finding;
			best_merit = merit;
		}
	}
	return best;
}
