#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"
#include "stats/significance.h"

#define Z_FOR_5_PERCENT 1.644854

TEST(the_normal_tail_agrees_with_the_tables)
{
	static const struct {
		double z, p;
	} cases[] = {
		{ -1, 0.8413447 },   { 0, 0.5 },          { Z_FOR_5_PERCENT, 0.05 },
		{ 1.959964, 0.025 }, { 3.090232, 0.001 }, { 6, 9.865876e-10 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		CHECK_NEAR(normal_tail(cases[i].z), cases[i].p, cases[i].p * 1e-5);
		CHECK_NEAR(normal_tail_inverse(cases[i].p), cases[i].z, 1e-5);
	}
}

TEST(the_f_test_agrees_with_the_tables_of_critical_values)
{
	static const struct {
		double predictors, freedom, f, p;
	} cases[] = {
		{ 1, 1, 161.45, 0.05 },  { 1, 10, 4.965, 0.05 }, { 1, 10, 10.044, 0.01 },
		{ 3, 20, 3.098, 0.05 },  { 5, 30, 3.699, 0.01 }, { 10, 120, 1.910, 0.05 },
		{ 1, 1e6, 3.841, 0.05 }, { 7, 7, 1, 0.5 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		double explained = cases[i].f * cases[i].predictors;
		double r_squared = explained / (explained + cases[i].freedom);
		double count = cases[i].predictors + cases[i].freedom + 1;
		CHECK_NEAR(regression_p_value(r_squared, cases[i].predictors, count), cases[i].p,
		           cases[i].p * 0.003);
	}
}

/* With two predictors the p-value is (1 - r^2)^(freedom / 2). */
TEST(the_f_test_is_precise_in_both_tails)
{
	static const double r_squared[] = { 1e-6, 0.005, 0.1, 0.5, 0.9 };
	for (size_t i = 0; i < ARRAY_LEN(r_squared); i++) {
		double want = pow(1 - r_squared[i], 50);
		CHECK_NEAR(regression_p_value(r_squared[i], 2, 103), want, want * 1e-9);
	}
}

TEST(a_perfect_fit_is_evidence_only_with_freedom_to_spare)
{
	CHECK_NEAR(regression_p_value(1, 1, 50), 0, 0);
	CHECK_NEAR(regression_p_value(1, 4, 5), 1, 0);
	CHECK_NEAR(regression_p_value(1, 0, 50), 1, 0);
	CHECK_NEAR(regression_p_value(0, 1, 50), 1, 0);
}

TEST(persistence_costs_observations_and_alternation_gains_none)
{
	CHECK_NEAR(independent_count(90, 0), 90, 0);
	CHECK_NEAR(independent_count(90, 0.5), 30, 1e-12);
	CHECK_NEAR(independent_count(90, 0.8), 10, 1e-12);
	CHECK_NEAR(independent_count(90, -0.5), 90, 0);
}

/* Half are 1 and half are 3: a coefficient of 1/2, no skewness, and a kurtosis of 1. The error of
 * the coefficient's logarithm is then 1/2 over the root of the count. */
TEST(the_bound_on_variation_counts_independent_observations)
{
	static const struct {
		size_t count, run_length;
		double weight, independent;
	} cases[] = {
		{ 100, 1, 1, 100 },
		{ 100, 1, 1000, 100 },           /* sampling adds no evidence */
		{ 200, 4, 1, 200.0 * 99 / 301 }, /* 150 like neighbours and 49 unlike: 101/200 */
		{ 100, 50, 1, 24 },              /* one change of regime: the floor */
		{ 10, 5, 1, 10 },                /* which never exceeds what was seen */
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		double values[SAMPLE_COUNT_MAX];
		double weights[SAMPLE_COUNT_MAX];
		for (size_t at = 0; at < cases[i].count; at++) {
			values[at] = at / cases[i].run_length % 2 ? 3 : 1;
			weights[at] = cases[i].weight;
		}
		struct sample sample = { values, weights, cases[i].count };
		double want = 0.5 * exp(-Z_FOR_5_PERCENT * 0.5 / sqrt(cases[i].independent));
		CHECK_NEAR(cov_lower_bound(sample, 0.05), want, 1e-6);
	}
	CHECK_NEAR(cov_lower_bound(unweighted(VALUES(4, 4, 4), 3), 0.05), 0, 0);
}

/* An exponential distribution has a coefficient of exactly 1. */
TEST(the_bound_on_variation_is_wrong_no_more_often_than_it_says)
{
	uint64_t seed = 1;
	int too_high = 0;
	int useful = 0;
	for (int trial = 0; trial < 1000; trial++) {
		double values[200];
		for (size_t i = 0; i < ARRAY_LEN(values); i++)
			values[i] = -log(draw_uniform(&seed));
		double bound = cov_lower_bound(unweighted(values, ARRAY_LEN(values)), 0.05);
		too_high += bound > 1;
		useful += bound > 0.75;
	}
	assert_in_range(too_high, 0, 70); /* 50, and three standard deviations */
	assert_in_range(useful, 950, 1000);
}

/* 1/2 + 1/6 + 1/12 + ... comes to n/(n+1) after n terms. */
TEST(the_levels_of_all_doublings_add_up_to_alpha)
{
	CHECK_NEAR(alpha_for_repeated_looks(0.06, 0), 0.03, 1e-15);
	CHECK_NEAR(alpha_for_repeated_looks(0.06, 31), 0.03, 1e-15);
	CHECK_NEAR(alpha_for_repeated_looks(0.06, 32), 0.01, 1e-15);
	double spent = 0;
	for (int doubling = 0; doubling < 19; doubling++)
		spent += alpha_for_repeated_looks(0.06, (size_t)16 << doubling);
	CHECK_NEAR(spent, 0.06 * 19 / 20, 1e-15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_normal_tail_agrees_with_the_tables),
		cmocka_unit_test(the_f_test_agrees_with_the_tables_of_critical_values),
		cmocka_unit_test(the_f_test_is_precise_in_both_tails),
		cmocka_unit_test(a_perfect_fit_is_evidence_only_with_freedom_to_spare),
		cmocka_unit_test(persistence_costs_observations_and_alternation_gains_none),
		cmocka_unit_test(the_bound_on_variation_counts_independent_observations),
		cmocka_unit_test(the_bound_on_variation_is_wrong_no_more_often_than_it_says),
		cmocka_unit_test(the_levels_of_all_doublings_add_up_to_alpha),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
