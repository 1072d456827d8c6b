#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"

/* The deviations are -3, -1, -1, -1, 0, 0, 2 and 4. Their squares sum to 32, their cubes to 42 and
 * their fourth powers to 356. */
TEST(a_weight_counts_as_that_many_repeats)
{
	const struct sample samples[] = {
		unweighted(VALUES(2, 4, 4, 4, 5, 5, 7, 9), 8),
		{ VALUES(2, 4, 5, 7, 9), VALUES(1, 3, 2, 1, 1), 5 },
		{ VALUES(1000, 2, 4, 5, 7, 9), VALUES(0, 1, 3, 2, 1, 1), 6 },
	};
	for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
		struct moments moments = sample_moments(samples[i]);
		CHECK_NEAR(moments.weight, 8, 0);
		CHECK_NEAR(moments.mean, 5, 1e-12);
		CHECK_NEAR(moments.variance, 4, 1e-12);
		CHECK_NEAR(moments.skewness, 42.0 / 8 / 8, 1e-12);
		CHECK_NEAR(moments.kurtosis, 356.0 / 8 / 16, 1e-12);
		CHECK_NEAR(moments_cov(moments), 0.4, 1e-12);
	}
}

TEST(a_large_mean_does_not_swamp_the_variance)
{
	struct sample sample = unweighted(VALUES(1e12 + 1, 1e12 + 2, 1e12 + 3), 3);
	CHECK_NEAR(sample_moments(sample).variance, 2.0 / 3, 1e-9);
}

TEST(what_does_not_vary_has_no_spread_shape_or_correlation)
{
	const struct {
		const char *name;
		struct sample sample;
	} cases[] = {
		{ "nothing", { NULL, NULL, 0 } },
		{ "one value", { VALUES(5), VALUES(3), 1 } },
		{ "zeros", { VALUES(0, 0, 0), VALUES(1, 1, 1), 3 } },
		{ "a constant", { VALUES(0.1, 0.1, 0.1), VALUES(0.3, 7, 11), 3 } },
		{ "rounding alone", { VALUES(0.3, 0.1 + 0.2, 0.3), VALUES(1, 1, 1), 3 } },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct moments moments = sample_moments(cases[i].sample);
		CHECK(moments.variance == 0 && moments_cov(moments) == 0, cases[i].name);
		CHECK(moments.skewness == 0 && moments.kurtosis == 0, cases[i].name);
		CHECK(sample_correlation(cases[i].sample, VALUES(1, 5, 2)) == 0, cases[i].name);
		CHECK(sample_autocorrelation(cases[i].sample) == 0, cases[i].name);
	}
}

/* Two yes-or-no variables that agree in 6 of 8 requests: the covariance is 3/8 - 1/4. */
TEST(covariance_and_correlation_use_the_weights)
{
	struct sample sample = { VALUES(0, 0, 1, 1), VALUES(3, 1, 1, 3), 4 };
	CHECK_NEAR(sample_covariance(sample, VALUES(0, 1, 0, 1)), 0.125, 1e-12);
	CHECK_NEAR(sample_correlation(sample, VALUES(0, 1, 0, 1)), 0.5, 1e-12);
	CHECK_NEAR(sample_correlation(sample, VALUES(9, 9, 2, 2)), -1, 1e-12);
}

TEST(autocorrelation_compares_each_value_with_the_next)
{
	CHECK_NEAR(sample_autocorrelation(unweighted(VALUES(1, 2, 3, 4, 5), 5)), 4.0 / 10, 1e-12);
	CHECK_NEAR(sample_autocorrelation(unweighted(VALUES(3, 1, 3, 1), 4)), -3.0 / 4, 1e-12);
}

TEST(unequal_weights_lower_the_effective_count)
{
	static const struct {
		double weights[4], want;
	} cases[] = {
		{ { 1, 1, 1, 1 }, 4 },          { { 500, 500, 500, 500 }, 4 },
		{ { 1, 2, 3, 4 }, 100.0 / 30 }, { { 1e12, 1, 1, 1 }, 1 },
		{ { 0, 0, 0, 0 }, 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sample sample = { VALUES(1, 2, 3, 4), cases[i].weights, 4 };
		CHECK_NEAR(sample_effective_count(sample), cases[i].want, 1e-9);
	}
}

TEST(a_quantile_is_the_least_value_with_enough_weight_at_or_below_it)
{
	static const struct {
		const char *name;
		double weights[4], fraction, want;
	} cases[] = {
		{ "the minimum", { 1, 1, 1, 1 }, 0, 10 },
		{ "exactly half", { 1, 1, 1, 1 }, 0.5, 20 },
		{ "just over half", { 1, 1, 1, 1 }, 0.51, 30 },
		{ "the maximum", { 1, 1, 1, 1 }, 1, 40 },
		{ "a heavy value draws the median", { 1, 1, 7, 1 }, 0.5, 40 },
		{ "a rare value misses the tail", { 33, 33, 1, 33 }, 0.99, 30 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sample sample = { VALUES(30, 10, 40, 20), cases[i].weights, 4 };
		CHECK(sample_quantile(sample, cases[i].fraction) == cases[i].want, cases[i].name);
	}
	CHECK_NEAR(sample_quantile((struct sample){ 0 }, 0.5), 0, 0);
}

TEST(equal_weights_give_the_same_quantiles_whatever_their_rounding)
{
	double values[100];
	double weights[100];
	for (int i = 0; i < 100; i++) {
		values[i] = i + 1;
		weights[i] = 1 / 0.3;
	}
	struct sample sample = { values, weights, 100 };
	for (int percent = 1; percent <= 100; percent++)
		CHECK_NEAR(sample_quantile(sample, percent / 100.0), percent, 0);
}

TEST(ties_keep_their_order_and_share_their_rank)
{
	struct sample sample = unweighted(VALUES(7, 3, 7, 9, 3, 7), 6);
	const size_t want_order[] = { 1, 4, 0, 2, 5, 3 };
	const double want_ranks[] = { 3, 0.5, 3, 5, 0.5, 3 };
	size_t *order = sample_order(sample);
	double *ranks = sample_ranks(sample);
	for (size_t i = 0; i < sample.count; i++) {
		assert_int_equal(order[i], want_order[i]);
		CHECK_NEAR(ranks[i], want_ranks[i], 0);
	}
	free(order);
	free(ranks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_weight_counts_as_that_many_repeats),
		cmocka_unit_test(a_large_mean_does_not_swamp_the_variance),
		cmocka_unit_test(what_does_not_vary_has_no_spread_shape_or_correlation),
		cmocka_unit_test(covariance_and_correlation_use_the_weights),
		cmocka_unit_test(autocorrelation_compares_each_value_with_the_next),
		cmocka_unit_test(unequal_weights_lower_the_effective_count),
		cmocka_unit_test(a_quantile_is_the_least_value_with_enough_weight_at_or_below_it),
		cmocka_unit_test(equal_weights_give_the_same_quantiles_whatever_their_rounding),
		cmocka_unit_test(ties_keep_their_order_and_share_their_rank),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
