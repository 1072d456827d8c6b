#include "control/investigation/investigation.h"

#include "base/units.h"
#include "control/investigation/ending.h"
#include "control/investigation/exploration.h"
#include "control/investigation/hold.h"
#include "control/investigation/rest.h"
#include "control/investigation/search.h"
#include "control/investigation/survey.h"

#define RECENT_REQUESTS 256
#define WATCH_STRIDE 64 /* new requests between two looks at the recent ones */
#define SEARCH_STRIDE_MIN 8
#define LOOK_INTERVAL_MAX_NS (2 * NS_PER_S)
#define BUSY_LOOK_INTERVAL_NS NS_PER_S
#define SILENCE_MIN_NS (60 * NS_PER_S)
#define SILENCE_GAPS 50

struct investigation *investigation_new(const struct symbol *type)
{
	struct investigation *investigation = NEW(struct investigation, 1);
	investigation->type = type;
	investigation->claim = (struct claim){ .points = &investigation->wanted, .granted = true };
	return investigation;
}

void investigation_free(struct investigation *investigation)
{
	search_free(&investigation->search);
	exploration_forget_early(investigation);
	vec_for_each(held, &investigation->held)
		vec_free(&held->points);
	vec_free(&investigation->held);
	vec_free(&investigation->rests);
	vec_free(&investigation->view);
	vec_free(&investigation->wanted);
	context_tree_free(&investigation->tree);
	window_free(&investigation->window);
	free(investigation);
}

void investigation_add(struct scene *scene, struct investigation *investigation,
                       const struct trace *trace)
{
	int64_t start_ns = trace->spans[0].start_ns;
	investigation->first_ns =
		investigation->request_count++ ? investigation->first_ns : start_ns;
	investigation->latest_ns = MAX(investigation->latest_ns, start_ns);
	investigation->weight += trace->weight;
	if (trace->sample_depth < investigation->claim.sample_shift)
		return;

	window_add(&investigation->window, trace);
	if (investigation->switching || start_ns < investigation->since_ns)
		return;
	investigation->arrived++;
	investigation->arrived_since_whole++;
	if (investigation->phase == PHASE_SURVEYING && investigation->claim.granted)
		survey_add(scene, investigation, trace);
}

static bool is_look_due(const struct scene *scene, const struct investigation *investigation)
{
	int64_t waited_ns = scene->now_ns - investigation->look_ns;
	if (scene->at_end)
		return true;
	/* A look costs Pythia's own CPU, which at thousands of requests a second adds up. */
	if (!scene->period_ns && investigation->looked_at >= RECENT_REQUESTS &&
	    investigation->phase == PHASE_WATCHING && waited_ns < BUSY_LOOK_INTERVAL_NS)
		return false;

	size_t stride = MAX(investigation->looked_at / 3, SEARCH_STRIDE_MIN);
	if (investigation->phase == PHASE_WATCHING)
		stride = MIN(stride, WATCH_STRIDE);
	return investigation->arrived >= stride ||
	       (!scene->period_ns && investigation->arrived && waited_ns >= LOOK_INTERVAL_MAX_NS);
}

static bool has_fallen_silent(const struct scene *scene, const struct investigation *investigation)
{
	double gap_ns = (double)(investigation->latest_ns - investigation->first_ns) /
	                (double)investigation->request_count;
	return (double)(scene->settled_ns - investigation->latest_ns) >
	       fmax(SILENCE_MIN_NS, SILENCE_GAPS * gap_ns);
}

static const struct finding *first_new_lead(const struct investigation *investigation,
                                            const struct look *look)
{
	vec_for_each(finding, &look->report.findings) {
		if (!hold_covers(investigation, finding) && !rest_covers(investigation, finding))
			return finding;
	}
	return NULL;
}

/* A new problem shows soonest in the recent requests, and a rare one only in all of them. */
static void watch(struct scene *scene, struct investigation *investigation)
{
	hold_check(scene, investigation);
	bool whole = scene->at_end ||
	             2 * investigation->arrived_since_whole >= investigation->window.traces.count;
	struct look_options options = {
		.latest = whole ? 0 : MAX(RECENT_REQUESTS, investigation->arrived),
	};
	struct look look = look_at(scene, investigation, options);
	investigation->looked_at = look.count;
	investigation->arrived_since_whole = whole ? 0 : investigation->arrived_since_whole;

	const struct finding *lead = first_new_lead(investigation, &look);
	if (lead)
		search_open(scene, investigation, lead, &look);
	else if (look.report.verdict == VERDICT_HEALTHY && !investigation->held.count)
		investigation->calm = look.latency;
	look_free(&look);
}

void investigation_advance(struct scene *scene, struct investigation *investigation)
{
	if (investigation->retired || investigation->switching || !investigation->claim.granted)
		return;
	if (investigation->wanted.count && !scene->period_ns &&
	    has_fallen_silent(scene, investigation)) {
		ending_abandon(scene, investigation, "no such requests come any more");
		hold_release_all(scene, investigation);
	} else if (investigation->phase == PHASE_SURVEYING) {
		search_end_survey_if_done(scene, investigation);
	} else if (investigation->phase == PHASE_EXPLORING) {
		search_end_exploration_if_done(scene, investigation);
	} else if (is_look_due(scene, investigation)) {
		investigation->look_ns = scene->now_ns;
		if (investigation->phase == PHASE_WATCHING)
			watch(scene, investigation);
		else
			search_advance(scene, investigation);
		investigation->arrived = 0;
	}
	investigation->retired = scene->at_end && investigation->phase == PHASE_WATCHING &&
	                         !investigation->held.count;
}

/* A search comes before any finding that is only being held. */
double investigation_stake_ns(const struct investigation *investigation)
{
	if (investigation->phase != PHASE_WATCHING)
		return investigation->search.lead.stake_ns;
	double stake_ns = 0;
	vec_for_each(held, &investigation->held)
		stake_ns += held->finding.stake_ns;
	return -1 / (1 + stake_ns);
}

void investigation_report(struct scene *scene, struct investigation *investigation,
                          finding_list *findings)
{
	struct look look =
		look_at(scene, investigation, (struct look_options){ .with_others = true });
	hold_report(investigation, &look, findings);
	if (investigation->phase != PHASE_WATCHING) {
		search_report(scene, investigation, &look, findings);
	} else {
		const struct finding *lead = first_new_lead(investigation, &look);
		if (lead && !lead->tentative) {
			struct finding unsearched = *lead;
			unsearched.unfinished = search_could_go_deeper(scene, lead);
			unsearched.began_ns = scene->now_ns;
			findings_add(findings, &unsearched);
		}
	}
	look_free(&look);
}
