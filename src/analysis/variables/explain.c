#include "analysis/variables/explain.h"

#include <math.h>

#include "analysis/variables/bins.h"
#include "analysis/variables/screen.h"
#include "stats/split.h"

#define EXPLAINED_MIN 0.15
/* A freer model always fits better, and has to beat a straight line by this much. */
#define LINE_ADVANTAGE 0.15
#define STEPS_MAX 3
#define STEP_COUNT_MIN 3
/* What the program recorded tells its owner more than what Pythia worked out. */
#define RECORDED_ADVANTAGE 0.05
#define RESULT_HANDICAP 0.15

struct problem {
	const struct cohort *cohort;
	struct sample place;
	double *place_ranks;
	double place_squares; /* its weighted sum of squared deviations */
};

/* One way of using a candidate, and how well it does. */
struct fit {
	const struct candidate *candidate;
	size_t position; /* of the candidate, to break ties */
	struct coding coding;
	double explained, correlation, p_value;
};

static struct association associate(const struct problem *problem, const struct coding *coding,
                                    struct predictor predictor, const double *per_member,
                                    struct moments *out_moments)
{
	struct sample_list rows = coding_pick(coding, sample_with(problem->place, per_member));
	struct sample response = sample_list_view(&rows);
	struct association association = cca(predictor, response);
	if (out_moments)
		*out_moments = sample_moments(response);
	sample_list_free(&rows);
	return association;
}

static void measure(struct fit *fit, const struct problem *problem, struct predictor predictor)
{
	struct moments covered;
	struct association place =
		associate(problem, &fit->coding, predictor, problem->place.values, &covered);
	double adjusted = cca_adjusted_r_squared(predictor, place.correlation, fit->coding.count);
	/* Rows that cover only some of the requests can explain only their part of the variance. */
	fit->explained = adjusted * covered.variance * covered.weight / problem->place_squares;
	fit->p_value = 1;
	if (fit->explained < EXPLAINED_MIN)
		return;

	struct association ranks =
		associate(problem, &fit->coding, predictor, problem->place_ranks, NULL);
	struct association latency =
		associate(problem, &fit->coding, predictor, problem->cohort->latency.values, NULL);
	fit->correlation = latency.correlation;
	fit->p_value = fmax(place.p_value, fmax(ranks.p_value, latency.p_value));
}

/* A quantity may act through thresholds, as a size does beyond a cache's. */
static void measure_as_steps(struct fit *fit, const struct problem *problem)
{
	const struct coding *coding = &fit->coding;
	struct sample_list rows = coding_pick(coding, problem->place);
	struct sample place = sample_list_view(&rows);
	struct split split = split_by_key(coding->numbers, place, STEPS_MAX, STEP_COUNT_MIN);

	uint32_t *steps = NEW(uint32_t, coding->count);
	for (size_t i = 0; i < coding->count; i++)
		steps[i] = split_bin_of(&split, coding->numbers[i]);
	measure(fit, problem,
	        (struct predictor){ .categories = steps, .category_count = split.bin_count });
	/* Each threshold was the best of this many. */
	fit->p_value *= pow((double)coding->count, (double)split.bin_count - 1);
	free(steps);
	sample_list_free(&rows);
}

static bool improves_on(const struct fit *freer, const struct fit *fit, double alpha)
{
	if (freer->p_value >= alpha)
		return false;
	return fit->p_value >= alpha || freer->explained > fit->explained + LINE_ADVANTAGE;
}

static struct fit fit_candidate(const struct problem *problem, const struct candidate *candidate,
                                double alpha)
{
	struct fit categories = { .coding = coding_as_categories(candidate) };
	measure(&categories, problem, coding_predictor(&categories.coding));
	if (!candidate_is_quantity(candidate))
		return categories;

	struct fit best = { .coding = coding_as_numbers(candidate) };
	measure(&best, problem, coding_predictor(&best.coding));
	struct fit steps = best;
	measure_as_steps(&steps, problem);
	if (improves_on(&steps, &best, alpha))
		best = steps;

	bool prefer_categories = improves_on(&categories, &best, alpha);
	coding_free(prefer_categories ? &best.coding : &categories.coding);
	return prefer_categories ? categories : best;
}

static double merit(const struct fit *fit)
{
	bool is_recorded = fit->candidate->source == VARIABLE_ATTRIBUTE ||
	                   fit->candidate->source == VARIABLE_PROCESS;
	/* A function's result is as often an effect of what made it slow. */
	bool is_result = fit->candidate->name == SYMBOL("return");
	return fabs(fit->correlation) + (is_recorded ? RECORDED_ADVANTAGE : 0) -
	       (is_result ? RESULT_HANDICAP : 0);
}

static bool is_metric(const struct fit *fit)
{
	return fit->candidate->source == VARIABLE_METRIC;
}

static int compare_fits(const void *left, const void *right)
{
	const struct fit *a = left;
	const struct fit *b = right;
	if (is_metric(a) != is_metric(b))
		return is_metric(a) ? 1 : -1;
	if (fabs(merit(a) - merit(b)) > 1e-9)
		return COMPARE(merit(b), merit(a));
	return COMPARE(a->position, b->position);
}

/* A host's address, pid and instance id all say what its name does. */
static bool adds_nothing(const struct finding *finding, const struct variable *variable)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		const struct variable *known = &finding->variables[i];
		bool same_process = known->source == VARIABLE_PROCESS &&
		                    variable->source == VARIABLE_PROCESS &&
		                    known->owner.service == variable->owner.service;
		if (known->name == variable->name ||
		    (same_process && variable->explained < known->explained + 0.01))
			return true;
	}
	return false;
}

static void add_variable(struct finding *finding, const struct fit *fit, size_t tried)
{
	struct variable variable = {
		.name = fit->candidate->name,
		.source = fit->candidate->source,
		.owner = fit->candidate->owner,
		.correlation = fit->correlation,
		.explained = fmin(fit->explained, 1),
		.p_value = fit->p_value * (double)tried,
	};
	if (finding->variable_count < FINDING_VARIABLES_MAX && !adds_nothing(finding, &variable))
		finding->variables[finding->variable_count++] = variable;
}

static uint8_t *choose_variables(const struct problem *problem, const struct candidates *candidates,
                                 double alpha, struct finding *finding)
{
	VEC(struct fit) fits = { 0 };
	vec_for_each(candidate, &candidates->all) {
		if (candidate_varies(candidate) &&
		    !candidate_restates_duration(candidate, problem->place.values))
			vec_push(&fits, (struct fit){ .candidate = candidate });
	}
	double corrected_alpha = alpha / fmax((double)fits.count, 1);
	for (size_t i = 0; i < fits.count; i++) {
		const struct candidate *candidate = fits.items[i].candidate;
		fits.items[i] = fit_candidate(problem, candidate, corrected_alpha);
		fits.items[i].candidate = candidate;
		fits.items[i].position = i;
	}
	vec_sort(&fits, compare_fits);

	uint8_t *bins = NULL;
	vec_for_each(fit, &fits) {
		if (fit->p_value < corrected_alpha) {
			add_variable(finding, fit, fits.count);
			if (!bins && !is_metric(fit))
				bins = bins_make(problem->cohort, &fit->coding, finding);
		}
		coding_free(&fit->coding);
	}
	vec_free(&fits);
	return bins;
}

uint8_t *explain_place(const struct cohort *cohort, uint32_t edge, const double *place_ns,
                       double alpha, struct finding *finding)
{
	struct problem problem = { .cohort = cohort,
		                   .place = sample_with(cohort->latency, place_ns) };
	struct moments moments = sample_moments(problem.place);
	problem.place_squares = moments.variance * moments.weight;
	if (problem.place_squares <= 0)
		return NULL;

	problem.place_ranks = sample_ranks(problem.place);
	struct candidates candidates = candidates_collect(cohort, edge);
	uint8_t *bins = choose_variables(&problem, &candidates, alpha, finding);
	candidates_free(&candidates);
	free(problem.place_ranks);
	return bins;
}
