#include "stats/two_sample.h"

#include <math.h>

#include "base/memory.h"
#include "stats/exceedances.h"
#include "stats/significance.h"

#define FIRST_CUT 4
#define LEAP_DEVIATION M_LN2
#define LEAP_PRIOR_FREEDOM 4 /* what that assumption is worth, in observations */
/* Dependence only weakens evidence, so it is not worked out for any that is weaker than this. */
#define PROMISING_P 0.05

/* The sums of some score over one stratum. */
struct cell {
	double counts[2], sums[2], squares;
};

struct test {
	struct two_samples samples;
	size_t counts[2];
	double *scores; /* per observation */
	struct cell *cells;
};

static void sum_scores(struct test *test)
{
	for (size_t i = 0; i < test->samples.stratum_count; i++)
		test->cells[i] = (struct cell){ 0 };
	for (size_t i = 0; i < test->samples.count; i++) {
		struct observation observation = test->samples.items[i];
		struct cell *cell = &test->cells[observation.stratum];
		cell->counts[observation.sample]++;
		cell->sums[observation.sample] += test->scores[i];
		cell->squares += test->scores[i] * test->scores[i];
	}
}

static double cell_count(const struct cell *cell)
{
	return cell->counts[0] + cell->counts[1];
}

static double cell_mean(const struct cell *cell)
{
	return (cell->sums[0] + cell->sums[1]) / cell_count(cell);
}

static double cell_sample_mean(const struct cell *cell, uint32_t sample)
{
	return cell->sums[sample] / cell->counts[sample];
}

/* By how much dependence multiplies the variance of a difference of the summed scores. */
static double inflation(const struct test *test)
{
	double *residuals = NEW(double, test->samples.count);
	double dependent = 0;
	double independent = 0;
	for (uint32_t sample = 0; sample < 2; sample++) {
		size_t count = 0;
		for (size_t i = 0; i < test->samples.count; i++) {
			const struct observation *item = &test->samples.items[i];
			if (item->sample == sample)
				residuals[count++] =
					test->scores[i] -
					cell_sample_mean(&test->cells[item->stratum], sample);
		}
		dependent += 1 / series_independent_count(residuals, count);
		independent += 1 / (double)count;
	}
	free(residuals);
	return dependent / independent;
}

/* The scores are the values. Strata that disagree on the leap count as noise. */
static void test_leap(const struct test *test, struct side_evidence out[2])
{
	double weight = 0;
	double difference = 0;
	double squares = 0;
	for (size_t i = 0; i < test->samples.stratum_count; i++) {
		const struct cell *cell = &test->cells[i];
		double precision = cell->counts[0] * cell->counts[1] / cell_count(cell);
		weight += precision;
		difference += precision * (cell_sample_mean(cell, 1) - cell_sample_mean(cell, 0));
		squares += cell->squares - cell_count(cell) * cell_mean(cell) * cell_mean(cell);
	}
	squares -= difference * difference / weight;
	double z = fabs(difference) / sqrt(weight) / LEAP_DEVIATION;
	if (normal_tail(z) >= PROMISING_P)
		return;
	z /= sqrt(inflation(test));

	/* The leap must stand out from the assumed noise, and also from that which was seen. */
	double freedom = LEAP_PRIOR_FREEDOM +
	                 (double)(test->samples.count - test->samples.stratum_count - 1);
	double variance_ratio =
		(LEAP_PRIOR_FREEDOM + squares / (LEAP_DEVIATION * LEAP_DEVIATION)) / freedom;
	out[difference > 0].leap =
		fmax(normal_tail(z), student_tail(z / sqrt(variance_ratio), freedom));
}

/* The scores are ranks. Their sum's mean and variance are those over all permutations. */
static void test_shift(const struct test *test, struct side_evidence out[2])
{
	double excess = 0;
	double variance = 0;
	for (size_t i = 0; i < test->samples.stratum_count; i++) {
		const struct cell *cell = &test->cells[i];
		double count = cell_count(cell);
		double mean = cell_mean(cell);
		excess += cell->sums[1] - cell->counts[1] * mean;
		variance += cell->counts[0] * cell->counts[1] / (count * (count - 1)) *
		            (cell->squares - count * mean * mean);
	}
	double z = variance > 0 ? fabs(excess) / sqrt(variance) : 0;
	if (normal_tail(z) < PROMISING_P)
		out[excess > 0].shift = normal_tail(z / sqrt(inflation(test)));
}

/* Of the observations that rank at `least_rank` or above. */
static void test_cut(struct test *test, const double *ranks, double least_rank,
                     struct side_evidence out[2])
{
	for (size_t i = 0; i < test->samples.count; i++)
		test->scores[i] = ranks[i] >= least_rank;
	sum_scores(test);

	struct exceedances *strata = NEW(struct exceedances, test->samples.stratum_count);
	for (uint32_t sample = 0; sample < 2; sample++) {
		for (size_t i = 0; i < test->samples.stratum_count; i++) {
			const struct cell *cell = &test->cells[i];
			strata[i] = (struct exceedances){
				{ (size_t)cell->sums[sample], (size_t)cell->counts[sample] },
				{ (size_t)cell->sums[!sample], (size_t)cell->counts[!sample] },
			};
		}
		/* A small p-value's logarithm grows in step with the observations. */
		double p = exceedances_p_value(strata, test->samples.stratum_count);
		if (p < fmin(PROMISING_P, out[sample].tail))
			out[sample].tail = fmin(out[sample].tail, pow(p, 1 / inflation(test)));
	}
	free(strata);
}

/* How many values lie above the widest gap between two of them. */
static size_t count_above_gap(struct sample sample, const size_t *order)
{
	size_t best = MIN(FIRST_CUT, sample.count);
	double widest = 0;
	for (size_t above = FIRST_CUT; above < sample.count; above++) {
		const size_t *least = &order[sample.count - above];
		double gap = sample.values[least[0]] - sample.values[least[-1]];
		if (gap > widest) {
			widest = gap;
			best = above;
		}
	}
	return best;
}

/* The cuts leave 4, 8, 16... observations above them. Further ones lie where the best cut is if the
 * samples, or a few values, are apart. None depends on which value is whose. Ties stay together. */
static void test_tail(struct test *test, const double *ranks, const size_t *order, size_t above_gap,
                      struct side_evidence out[2])
{
	size_t count = test->samples.count;
	size_t further[] = { test->counts[0], test->counts[1], above_gap };
	double tried = 0;
	for (size_t above = FIRST_CUT; above <= count / 2; above *= 2, tried++)
		test_cut(test, ranks, ranks[order[count - above]], out);
	for (size_t i = 0; i < ARRAY_LEN(further); i++, tried++)
		test_cut(test, ranks, ranks[order[count - further[i]]], out);
	for (uint32_t sample = 0; sample < 2; sample++)
		out[sample].tail = fmin(1, out[sample].tail * tried);
}

void two_samples_test(struct two_samples samples, struct side_evidence out[2])
{
	out[0] = out[1] = (struct side_evidence){ 1, 1, 1 };
	if (!samples.count)
		return;
	struct test test = {
		.samples = samples,
		.scores = NEW(double, samples.count),
		.cells = NEW(struct cell, samples.stratum_count),
	};
	for (size_t i = 0; i < samples.count; i++) {
		test.scores[i] = samples.items[i].value;
		test.counts[samples.items[i].sample]++;
	}
	sum_scores(&test);
	test_leap(&test, out);

	for (size_t i = 0; i < samples.count; i++)
		test.scores[i] -= cell_mean(&test.cells[samples.items[i].stratum]);
	struct sample aligned = { .values = test.scores, .count = samples.count };
	size_t *order = sample_order(aligned);
	double *ranks = sample_ordered_ranks(aligned, order);
	size_t above_gap = count_above_gap(aligned, order);
	for (size_t i = 0; i < samples.count; i++)
		test.scores[i] = ranks[i];
	sum_scores(&test);
	test_shift(&test, out);
	test_tail(&test, ranks, order, above_gap, out);

	free(ranks);
	free(order);
	free(test.scores);
	free(test.cells);
}

double evidence_p_value(struct side_evidence evidence)
{
	return fmin(1,
	            EVIDENCE_TEST_COUNT * fmin(evidence.shift, fmin(evidence.tail, evidence.leap)));
}
