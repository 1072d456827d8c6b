/* The variables of the place in focus: those that the diagnosis names, then those that go most with
 * latency, whether or not that is more than chance. */
#include <math.h>

#include "analysis/evidence/parts.h"
#include "analysis/variables/bins.h"
#include "analysis/variables/explain.h"
#include "analysis/variables/screen.h"
#include "analysis/variance/diagnose.h"
#include "analysis/variance/suspects.h"

#define SAME_CORRELATION 1e-9

struct choice {
	const struct candidate *candidate;
	struct coding coding;
	double correlation;
	double merit; /* above 1 if the diagnosis names it */
};

typedef VEC(struct choice) choice_list;

static struct choice try_coding(const struct cohort *cohort, const struct candidate *candidate,
                                struct coding coding)
{
	struct predictor predictor = coding_predictor(&coding);
	struct sample_list rows = coding_pick(&coding, cohort->latency);
	double correlation = cca(predictor, sample_list_view(&rows)).correlation;
	sample_list_free(&rows);
	/* Many categories fit anything, and a few readings explain only a few requests. */
	double adjusted = cca_adjusted_r_squared(predictor, correlation, coding.count);
	double merit = adjusted * (double)coding.count / (double)cohort->count;
	return (struct choice){ candidate, coding, correlation, merit };
}

static size_t rank_among(const struct finding *named, const struct candidate *candidate)
{
	size_t rank = 0;
	while (rank < named->variable_count &&
	       (named->variables[rank].name != candidate->name ||
	        named->variables[rank].source != candidate->source ||
	        !frame_equals(named->variables[rank].owner, candidate->owner)))
		rank++;
	return rank;
}

static struct choice consider(const struct cohort *cohort, const struct candidate *candidate,
                              const struct finding *named)
{
	size_t rank = rank_among(named, candidate);
	bool is_named = rank < named->variable_count;
	struct choice choice = try_coding(cohort, candidate, coding_as_categories(candidate));
	bool was_categories =
		is_named &&
		fabs(choice.correlation - named->variables[rank].correlation) < SAME_CORRELATION;
	if (candidate_is_quantity(candidate) &&
	    !(was_categories && choice.coding.levels.count > 2)) {
		coding_free(&choice.coding);
		choice = try_coding(cohort, candidate, coding_as_numbers(candidate));
	}
	if (is_named) {
		choice.merit = (double)(1 + FINDING_VARIABLES_MAX - rank);
		choice.correlation = named->variables[rank].correlation;
	}
	return choice;
}

/* Presence alone says little: a variable's point may have been off for some requests. */
static bool is_worth_showing(const struct choice *choice)
{
	const struct coding *coding = &choice->coding;
	if (choice->merit > 1)
		return true;
	if (choice->candidate->source == VARIABLE_METRIC ||
	    candidate_names_instance(choice->candidate))
		return false;
	for (size_t i = 1; coding->numbers && i < coding->count; i++) {
		if (coding->numbers[i] != coding->numbers[0])
			return true;
	}
	size_t values = 0;
	vec_for_each(level, &coding->levels)
		values += level->value != NULL;
	return values > 1;
}

static int compare_choices(const void *left, const void *right)
{
	const struct choice *a = left;
	const struct choice *b = right;
	return COMPARE(b->merit, a->merit) ?: COMPARE(a->candidate, b->candidate);
}

static void add_parts(struct evidence_variable *variable, const struct evidence *evidence,
                      const struct cohort *cohort, const struct coding *coding)
{
	struct finding split = { 0 };
	uint8_t *parts = bins_make(cohort, coding, &split);
	for (size_t i = 0; i < split.bin_count; i++)
		vec_push(&variable->parts, (struct evidence_part){ .bin = split.bins[i] });
	for (size_t i = 0; variable->parts.count && i < cohort->count; i++) {
		size_t bin = evidence_bin_of(evidence, cohort->members[i]->latency_ns);
		variable->parts.items[parts[i]].histogram[bin] += cohort->latency.weights[i];
	}
	free(parts);
}

static void add_categories(struct evidence_variable *variable, const struct coding *coding)
{
	vec_for_each(level, &coding->levels) {
		struct buffer label = { 0 };
		struct category_name name;
		category_label(&label, level);
		snprintf(name.text, sizeof(name.text), "%s", label.data);
		vec_push(&variable->categories, name);
		buffer_free(&label);
	}
}

static void add_variable(struct evidence *evidence, const struct cohort *cohort,
                         const struct choice *choice, const struct map *sampled)
{
	const struct coding *coding = &choice->coding;
	struct evidence_variable variable = {
		.name = choice->candidate->name,
		.owner = choice->candidate->owner,
		.correlation = choice->correlation,
		.values = NEW(double, evidence->sample.count),
	};
	for (size_t i = 0; i < evidence->sample.count; i++)
		variable.values[i] = NAN;
	for (size_t i = 0; i < coding->count; i++) {
		uint32_t index =
			map_get(sampled, (uintptr_t)cohort->members[coding->members[i]], 0);
		if (index != MAP_MISSING)
			variable.values[index] =
				coding->numbers ? coding->numbers[i] : coding->categories[i];
	}
	add_categories(&variable, coding);
	add_parts(&variable, evidence, cohort, coding);
	vec_push(&evidence->variables, variable);
}

static bool has_variable(const struct evidence *evidence, const struct symbol *name)
{
	vec_for_each(variable, &evidence->variables) {
		if (variable->name == name)
			return true;
	}
	return false;
}

static void add_best(struct evidence *evidence, const struct cohort *cohort, uint32_t edge,
                     const double *place_ns, const struct finding *named, const struct map *sampled)
{
	struct candidates candidates = candidates_collect(cohort, edge);
	choice_list choices = { 0 };
	vec_for_each(candidate, &candidates.all) {
		if (!candidate_varies(candidate) ||
		    candidate_restates_duration(candidate, place_ns))
			continue;
		vec_push(&choices, consider(cohort, candidate, named));
	}
	vec_sort(&choices, compare_choices);
	vec_for_each(choice, &choices) {
		if (evidence->variables.count < EVIDENCE_VARIABLES_MAX &&
		    is_worth_showing(choice) && !has_variable(evidence, choice->candidate->name))
			add_variable(evidence, cohort, choice, sampled);
		coding_free(&choice->coding);
	}
	vec_free(&choices);
	candidates_free(&candidates);
}

void evidence_add_variables(struct evidence *evidence, const struct cohort *diagnosed,
                            struct focus focus, const struct map *sampled)
{
	if (focus.site == INDEX_NONE)
		return;
	contribution_list edges = cohort_edges_of_site(diagnosed, focus.site);
	vec_sort(&edges, contribution_compare_shares);
	if (edges.count) {
		contribution_list site = { &(struct contribution){ .index = focus.site }, 1, 0 };
		struct suspects place = suspects_measure(diagnosed, &site, 1);
		const double *place_ns = place.items[0].taken_ns;
		uint32_t edge = edges.items[0].index;

		struct finding named = { 0 };
		if (focus.is_finding && focus.kind == FINDING_VARIANCE)
			free(explain_place(diagnosed, edge, place_ns, DIAGNOSIS_ALPHA, &named));
		add_best(evidence, diagnosed, edge, place_ns, &named, sampled);
		suspects_free(&place);
	}
	vec_free(&edges);
}
