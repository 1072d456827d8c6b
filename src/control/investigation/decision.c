#include "control/investigation/decision.h"

#include "base/units.h"
#include "control/investigation/layer.h"

#define KEPT_SPANS_MAX 2000

static void describe(struct buffer *out, const struct finding *finding)
{
	const struct latency_summary *latency = &finding->latency;
	buffer_printf(out, "in %s requests (", count_text(latency->count).text);
	if (finding->kind == FINDING_SLOW)
		buffer_printf(out, "mean %s), %.0f%% of the time is in ",
		              duration_text(latency->mean_ns).text, 100 * finding->share);
	else
		buffer_printf(out, "CoV %.2f), %.0f%% of the variance is in ", latency->cov,
		              100 * finding->share);
	place_describe(out, finding->place);
	if (finding->wait.kind)
		buffer_printf(out, " (%s)", wait_name(finding->wait.kind));
	if (finding_is_explained(finding))
		buffer_printf(out, ", and goes with %s (r = %.2f)",
		              finding->variables[0].name->text, finding->variables[0].correlation);
}

static char *evidence_of(const struct finding *finding, const char *remark)
{
	struct buffer text = { 0 };
	if (finding)
		describe(&text, finding);
	buffer_printf(&text, "%s%s", finding && remark ? "; " : "", remark ? remark : "");
	return text.data;
}

static point_name_list names_of_difference(const struct points *points, const point_set *set,
                                           const point_set *others)
{
	point_name_list names = { 0 };
	vec_for_each(point, set) {
		if (!point_set_has(others, *point))
			vec_push(&names, point_name_of(&points->all.items[*point].point));
	}
	return names;
}

/* A step's evidence is the outcome of the step before it. */
static void record(struct scene *scene, struct investigation *investigation, struct step step)
{
	struct step *previous =
		investigation->step ? lineage_find(&scene->lineage, investigation->step - 1) : NULL;
	if (previous && (previous->action == STEP_SURVEY || previous->action == STEP_NARROW ||
	                 previous->action == STEP_EXPLORE || previous->action == STEP_LAYER))
		previous->outcome = memory_duplicate(step.evidence, strlen(step.evidence) + 1, 1);

	step.cycle = ++scene->cycles;
	step.time_ns = scene->now_ns;
	step.group = investigation->type;
	investigation->step = lineage_add(&scene->lineage, step) + 1;
}

static void restart_evidence(struct investigation *investigation)
{
	investigation->switching = true;
	investigation->arrived = investigation->arrived_since_whole = investigation->looked_at = 0;
}

static void update_wanted(const struct scene *scene, struct investigation *investigation)
{
	point_set wanted = point_set_without(&investigation->view, &scene->points.kernel);
	for (uint32_t i = 0; investigation->phase == PHASE_SURVEYING && i < scene->points.all.count;
	     i++) {
		const struct point_state *state = &scene->points.all.items[i];
		if (point_is_switchable(state) &&
		    (!state->point.is_found || point_set_has(&investigation->search.found, i)))
			point_set_add(&wanted, i);
	}

	point_set added = point_set_without(&wanted, &investigation->wanted);
	if (added.count || investigation->phase == PHASE_SURVEYING)
		restart_evidence(investigation);
	else if (!wanted.count && investigation->phase == PHASE_WATCHING)
		investigation->since_ns = investigation->over_ns; /* the skeleton was always on */
	vec_free(&added);
	point_set_replace(&investigation->wanted, wanted);
}

void decision_make(struct scene *scene, struct investigation *investigation,
                   enum step_action action, const struct finding *finding, const struct look *look,
                   const char *remark)
{
	point_set view = { 0 };
	point_set_add_all(&view, &investigation->search.points);
	vec_for_each(held, &investigation->held)
		point_set_add_all(&view, &held->points);
	if (layer_is_wanted(scene, investigation)) {
		struct search *search = &investigation->search;
		search->kernel_since_ns = search->kernel_since_ns ?: scene->now_ns;
		point_set_add_all(&view, &scene->points.kernel);
	}

	const struct trace *example = finding && look ? look_example(look, finding) : NULL;
	struct step step = {
		.action = action,
		.evidence = evidence_of(finding, remark),
		.enabled = names_of_difference(&scene->points, &view, &investigation->view),
		.disabled = names_of_difference(&scene->points, &investigation->view, &view),
		.slow_request = example && example->span_count <= KEPT_SPANS_MAX
		                        ? trace_clone(example)
		                        : NULL,
	};
	record(scene, investigation, step);
	point_set_replace(&investigation->view, view);
	update_wanted(scene, investigation);
}

/* Takes over the evidence. */
static void record_budget(struct scene *scene, const struct claim *claim,
                          const struct symbol *group, char *evidence)
{
	struct step step = {
		.cycle = scene->cycles,
		.time_ns = scene->now_ns,
		.action = claim->granted ? STEP_THROTTLE : STEP_DEFER,
		.group = group,
		.evidence = evidence,
		.sample_shift = claim->sample_shift,
	};
	lineage_add(&scene->lineage, step);
}

static char *describe_claim(const struct claim *claim)
{
	struct buffer text = { 0 };
	if (claim->granted && !claim->sample_shift)
		buffer_printf(&text, "the budget allows its points for every request");
	else if (claim->granted)
		buffer_printf(&text, "the budget allows its points for 1 request in %u",
		              1U << claim->sample_shift);
	else
		buffer_printf(&text, "the budget has no room for its points");
	return text.data;
}

void decision_follow_budget(struct scene *scene, struct investigation *investigation,
                            struct claim before, bool is_new)
{
	const struct claim *claim = &investigation->claim;
	struct step *step = is_new ? lineage_find(&scene->lineage, investigation->step - 1) : NULL;
	if (step)
		step->sample_shift = claim->sample_shift;
	if (!investigation->wanted.count ||
	    (claim->granted == before.granted && claim->sample_shift == before.sample_shift))
		return;

	if (claim->granted && (!before.granted || claim->sample_shift < before.sample_shift))
		restart_evidence(investigation);
	if (!is_new || !claim->granted)
		record_budget(scene, claim, investigation->type, describe_claim(claim));
}

void decision_follow_kernel_budget(struct scene *scene, struct claim before)
{
	const struct claim *claim = &scene->kernel_claim;
	scene->was_kernel_sampled |= claim->sample_shift > 0;
	if (!claim->points->count ||
	    (claim->granted == before.granted && claim->sample_shift == before.sample_shift))
		return;
	struct buffer text = { 0 };
	if (claim->granted && !claim->sample_shift)
		buffer_printf(&text, "the budget allows the kernel's points all the time");
	else if (claim->granted)
		buffer_printf(&text, "the budget allows the kernel's points for 1/%u of the time",
		              1U << claim->sample_shift);
	else
		buffer_printf(&text, "the budget has no room for the kernel's points");
	record_budget(scene, claim, NULL, text.data);
}
