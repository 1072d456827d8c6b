#include "analysis/variance/diagnose.h"

#include "analysis/edges/grouping.h"
#include "analysis/model/sibling_order.h"
#include "analysis/variance/outliers.h"
#include "base/text.h"
#include "base/units.h"
#include "result/numbers.h"
#include "stats/significance.h"

#define SUBGROUPS_MAX 8
#define SECOND_CAUSE_PART_MIN 0.05
#define FEWEST_REQUESTS 5
#define BLATANT_OVER_MEDIAN 20
#define SAMPLED_WEIGHT 1.5

struct diagnosis {
	const struct edge_table *table;
	struct diagnosis_options options;
	struct standards standards;
	struct partition types;
	struct report *report;
	size_t judged, unjudged; /* requests */
	bool undecided;
};

static uint32_t add_group(struct diagnosis *diagnosis, const struct cohort *cohort,
                          const struct symbol *name, uint32_t parent)
{
	vec_push(&diagnosis->report->groups, cohort_as_group(cohort, name, parent));
	return diagnosis->report->groups.count - 1;
}

/* Consistent slowness that a variance finding already points to is the same news. */
static bool is_explained_by_variance(const struct report *report, const struct finding *slow)
{
	vec_for_each(known, &report->findings) {
		if (!known->tentative && known->kind == FINDING_VARIANCE &&
		    frame_equals(known->blamed, slow->blamed))
			return true;
	}
	return false;
}

static void add_findings(struct diagnosis *diagnosis, const struct judgement *judgement,
                         uint32_t group)
{
	const struct group *groups = diagnosis->report->groups.items;
	uint32_t parent = groups[group].parent;
	vec_for_each(finding, &judgement->findings) {
		if (finding->tentative && (!diagnosis->options.is_interim || parent != GROUP_NONE))
			continue;
		if (finding->kind == FINDING_SLOW &&
		    is_explained_by_variance(diagnosis->report, finding))
			continue;
		finding->group = groups[parent == GROUP_NONE ? group : parent].name;
		finding->subgroup = parent == GROUP_NONE ? NULL : groups[group].name;
		finding->latency = groups[group].latency;
		findings_add(&diagnosis->report->findings, finding);
	}
}

static const struct standards *standards_for(struct diagnosis *diagnosis,
                                             const struct cohort *cohort)
{
	diagnosis->standards.alpha =
		diagnosis->options.is_interim
			? alpha_for_repeated_looks(DIAGNOSIS_ALPHA, cohort->count)
			: DIAGNOSIS_ALPHA;
	return &diagnosis->standards;
}

static void drop_callers_of(const struct finding *known, finding_list *findings)
{
	size_t kept = 0;
	vec_for_each(finding, findings) {
		if (!finding_passes(known, finding->place.operation))
			findings->items[kept++] = *finding;
	}
	findings->count = kept;
}

/* `unrecorded` is NULL, or a finding whose place the members did not record. Its time then shows as
 * a caller's, which is no news. */
static void examine_subgroup(struct diagnosis *diagnosis, const request_list *members,
                             const struct symbol *name, uint32_t parent,
                             const struct finding *unrecorded)
{
	struct cohort cohort = cohort_make(diagnosis->table, members);
	uint32_t group = add_group(diagnosis, &cohort, name, parent);
	if (cohort.count >= diagnosis->standards.thresholds.min_requests) {
		struct judgement judgement =
			judge_variance(&cohort, standards_for(diagnosis, &cohort));
		if (unrecorded)
			drop_callers_of(unrecorded, &judgement.findings);
		add_findings(diagnosis, &judgement, group);
		judgement_free(&judgement);
	}
	cohort_free(&cohort);
}

static void examine_bins(struct diagnosis *diagnosis, const struct cohort *cohort,
                         const struct judgement *judgement, uint32_t parent)
{
	const struct finding *finding = &judgement->findings.items[0];
	/* Within a bin all else looks large, but a trifle is no second cause. */
	double *min_impact_ns = &diagnosis->standards.thresholds.min_impact_ns;
	double usual_min_ns = *min_impact_ns;
	*min_impact_ns = MAX(usual_min_ns, SECOND_CAUSE_PART_MIN * finding->impact_ns);
	for (size_t bin = 0; bin < finding->bin_count; bin++) {
		request_list members = { 0 };
		for (size_t i = 0; i < cohort->count; i++) {
			if (judgement->bins[i] == bin)
				vec_push(&members, cohort->members[i]);
		}
		struct buffer name = { 0 };
		buffer_printf(&name, "%s = %s", finding->variables[0].name->text,
		              finding->bins[bin].label);
		examine_subgroup(diagnosis, &members, symbol_intern(buffer_slice(&name)), parent,
		                 finding->bins[bin].is_unrecorded ? finding : NULL);
		buffer_free(&name);
		vec_free(&members);
	}
	*min_impact_ns = usual_min_ns;
}

static void examine_service_paths(struct diagnosis *diagnosis, const struct cohort *cohort,
                                  uint32_t parent)
{
	struct partition paths = group_by_services(cohort);
	for (size_t i = 0; paths.parts.count > 1 && i < MIN(paths.parts.count, SUBGROUPS_MAX); i++)
		examine_subgroup(diagnosis, &paths.parts.items[i].members,
		                 paths.parts.items[i].name, parent, NULL);
	partition_free(&paths);
}

static void examine_group(struct diagnosis *diagnosis, const struct cohort *whole, uint32_t group)
{
	const struct symbol *name = diagnosis->report->groups.items[group].name;
	request_list members = outliers_set_aside(whole, name, &diagnosis->report->warnings);
	struct cohort cohort = cohort_make(diagnosis->table, &members);
	vec_free(&members);

	struct judgement variance = judge_variance(&cohort, standards_for(diagnosis, &cohort));
	add_findings(diagnosis, &variance, group);
	struct judgement slowness = judge_slowness(&cohort, &diagnosis->standards);
	add_findings(diagnosis, &slowness, group);
	if (variance.undecided && !variance.findings.count) {
		diagnosis->undecided = true;
		warnings_add(&diagnosis->report->warnings,
		             "%s: latency seems to vary (CoV %.2f), but %s requests are too few to "
		             "be sure",
		             name->text, moments_cov(cohort.moments),
		             count_text(cohort.count).text);
	}

	examine_service_paths(diagnosis, &cohort, group);
	if (variance.bins)
		examine_bins(diagnosis, &cohort, &variance, group);
	judgement_free(&variance);
	judgement_free(&slowness);
	cohort_free(&cohort);
}

/* Requests fail at all sorts of points, so their latency varies by nature. It matters only when
 * failing is the slower thing to do, as with timeouts. */
static bool fails_fast(const struct diagnosis *diagnosis, const struct partition_part *part,
                       const struct cohort *cohort)
{
	const struct partition_part *succeeded =
		part->succeeded ? partition_find(&diagnosis->types, part->succeeded->text) : NULL;
	if (!succeeded || succeeded->members.count < diagnosis->standards.thresholds.min_requests)
		return false;
	struct sample_list latencies = { 0 };
	latencies_add(&latencies, &succeeded->members);
	double success_ns = sample_moments(sample_list_view(&latencies)).mean;
	sample_list_free(&latencies);
	return cohort->moments.mean <= success_ns;
}

size_t diagnose_fewest_requests(struct thresholds thresholds)
{
	return MAX(thresholds.min_requests / 4, FEWEST_REQUESTS);
}

/* A few requests say little of variance, but plenty of a slowness that is blatant. */
static void examine_small_group(struct diagnosis *diagnosis, const struct cohort *cohort,
                                uint32_t group)
{
	const struct standards *standards = &diagnosis->standards;
	if (cohort->count < diagnose_fewest_requests(standards->thresholds) ||
	    cohort->latency.values[cohort->order[0]] <
	            BLATANT_OVER_MEDIAN * standards->population.median_ns)
		return;
	struct judgement slowness = judge_slowness(cohort, standards);
	add_findings(diagnosis, &slowness, group);
	judgement_free(&slowness);
}

static void examine_type(struct diagnosis *diagnosis, const struct partition_part *part)
{
	struct cohort cohort = cohort_make(diagnosis->table, &part->members);
	uint32_t group = add_group(diagnosis, &cohort, part->name, GROUP_NONE);
	if (part->is_overflow || cohort.count < diagnosis->standards.thresholds.min_requests) {
		diagnosis->unjudged += cohort.count;
		if (!part->is_overflow)
			examine_small_group(diagnosis, &cohort, group);
	} else {
		diagnosis->judged += cohort.count;
		if (!fails_fast(diagnosis, part, &cohort))
			examine_group(diagnosis, &cohort, group);
	}
	cohort_free(&cohort);
}

static struct population population_in(const struct edge_table *table)
{
	bool has_real_work = false;
	vec_for_each(request, &table->requests)
		has_real_work |= !naming_is_housekeeping(request->type);

	struct sample_list latencies = { 0 };
	vec_for_each(request, &table->requests) {
		if (!has_real_work || !naming_is_housekeeping(request->type))
			sample_list_add(&latencies, request->latency_ns, request->trace->weight);
	}
	struct population population = population_of(sample_list_view(&latencies));
	sample_list_free(&latencies);
	return population;
}

static void warn_of_sampling(const struct diagnosis *diagnosis)
{
	vec_for_each(finding, &diagnosis->report->findings) {
		double weight = finding->latency.weight / (double)finding->latency.count;
		if (finding->kind != FINDING_VARIANCE || finding_is_explained(finding) ||
		    finding_is_symptom(finding) || weight < SAMPLED_WEIGHT)
			continue;
		warnings_add(&diagnosis->report->warnings,
		             "these traces are sampled (about 1 in %s), which hides most other "
		             "requests: a queue may not show as concurrency",
		             amount_text(weight).text);
		return;
	}
}

static void give_verdict(const struct diagnosis *diagnosis)
{
	struct report *report = diagnosis->report;
	bool mostly_judged = diagnosis->judged > diagnosis->unjudged;
	if (report->findings.count && !report->findings.items[0].tentative)
		report->verdict = VERDICT_FOUND;
	else
		report->verdict = mostly_judged && !diagnosis->undecided ? VERDICT_HEALTHY
		                                                         : VERDICT_INCONCLUSIVE;

	if (!diagnosis->judged && !diagnosis->unjudged)
		warnings_add(&report->warnings, "there are no timed requests to analyse");
	else if (!mostly_judged)
		warn_of_small_groups(&report->warnings, "judged",
		                     diagnosis->standards.thresholds.min_requests,
		                     diagnosis->unjudged, diagnosis->unjudged + diagnosis->judged);
}

void diagnose(const struct edge_table *table, struct diagnosis_options options,
              struct report *report)
{
	struct diagnosis diagnosis = { .table = table, .options = options, .report = report };
	diagnosis.standards.thresholds = table->config->thresholds;
	diagnosis.standards.population =
		options.population ? *options.population : population_in(table);

	diagnosis.types = group_by_type(table);
	vec_for_each(part, &diagnosis.types.parts)
		examine_type(&diagnosis, part);
	partition_warn_of_overflow(&diagnosis.types, "diagnosed", &report->warnings);
	partition_free(&diagnosis.types);
	if (!options.is_excerpt)
		warn_of_sampling(&diagnosis);
	give_verdict(&diagnosis);
}

void diagnose_traces_with(const struct trace *traces, size_t count, const struct config *config,
                          struct diagnosis_options options, struct report *report)
{
	struct sibling_order order = { 0 };
	struct edge_table table = { .config = config,
		                    .oracle = sibling_order_learn(&order, traces, count) };
	size_t untimed = 0;
	for (size_t i = 0; i < count; i++)
		untimed += !edge_table_add(&table, &traces[i], NULL);
	warn_of_untimed(&report->warnings, untimed);
	diagnose(&table, options, report);
	edge_table_free(&table);
	sibling_order_free(&order);
}

void diagnose_traces(const struct trace *traces, size_t count, const struct config *config,
                     struct report *report)
{
	diagnose_traces_with(traces, count, config, (struct diagnosis_options){ 0 }, report);
}
