#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"
#include "stats/cca.h"

#define TRIALS 1000
#define SERIES_LENGTH 200

/* The first of Anscombe's quartet, for which r is 0.8164 and the F test gives 0.00217. Its x values
 * alternate, so no observation is discounted. */
TEST(a_number_gives_pearsons_r_with_its_sign)
{
	struct sample y = unweighted(
		VALUES(8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68), 11);
	double x[] = { 10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5 };
	struct association rising = cca((struct predictor){ .numbers = x }, y);
	CHECK_NEAR(rising.correlation, 0.8164, 1e-4);
	CHECK_NEAR(rising.p_value, 0.00217, 1e-5);

	for (size_t i = 0; i < ARRAY_LEN(x); i++)
		x[i] = 100 - 3 * x[i];
	struct association falling = cca((struct predictor){ .numbers = x }, y);
	CHECK_NEAR(falling.correlation, -0.8164, 1e-4);
	CHECK_NEAR(falling.p_value, 0.00217, 1e-5);
}

/* The means are 2, 8 and 5, so 54 of the 60 squares lie between categories. With two predictors and
 * six degrees of freedom the p-value is (1 - 0.9)^3. */
TEST(categories_give_the_correlation_ratio)
{
	const uint32_t categories[] = { 0, 1, 2, 0, 1, 2, 0, 1, 2 };
	struct predictor predictor = { .categories = categories, .category_count = 3 };
	const double values[] = { 1, 7, 4, 2, 8, 5, 3, 9, 6 };
	const double heavy[] = { 50, 50, 50, 50, 50, 50, 50, 50, 50 };
	const struct sample responses[] = { unweighted(values, 9), { values, heavy, 9 } };
	for (size_t i = 0; i < ARRAY_LEN(responses); i++) {
		struct association association = cca(predictor, responses[i]);
		CHECK_NEAR(association.correlation, sqrt(0.9), 1e-12);
		CHECK_NEAR(association.p_value, 0.001, 1e-12);
	}
}

TEST(category_means_are_weighted)
{
	const uint32_t categories[] = { 0, 2, 0 };
	struct predictor predictor = { .categories = categories, .category_count = 3 };
	struct sample response = { VALUES(10, 7, 20), VALUES(3, 5, 1), 3 };
	double *means = category_means(predictor, response);
	CHECK_NEAR(means[0], 12.5, 0);
	CHECK_NEAR(means[1], 0, 0);
	CHECK_NEAR(means[2], 7, 0);
	free(means);
}

TEST(a_constant_or_an_id_is_no_evidence)
{
	const uint32_t same[] = { 0, 0, 0, 0 };
	const uint32_t ids[] = { 0, 1, 2, 3 };
	const struct predictor predictors[] = {
		{ .numbers = VALUES(3, 3, 3, 3) },
		{ .categories = same, .category_count = 1 },
		{ .categories = ids, .category_count = 4 },
	};
	for (size_t i = 0; i < ARRAY_LEN(predictors); i++)
		CHECK_NEAR(cca(predictors[i], unweighted(VALUES(1, 8, 2, 9), 4)).p_value, 1, 0);
}

static int count_significant(double persistence, double slope)
{
	uint64_t seed = 1;
	int significant = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		double x[SERIES_LENGTH];
		double y[SERIES_LENGTH];
		draw_series(&seed, persistence, x, SERIES_LENGTH);
		draw_series(&seed, persistence, y, SERIES_LENGTH);
		for (size_t i = 0; i < SERIES_LENGTH; i++)
			y[i] += slope * x[i];
		struct predictor predictor = { .numbers = x };
		significant += cca(predictor, unweighted(y, SERIES_LENGTH)).p_value < 0.05;
	}
	return significant;
}

/* 50 are due, give or take 7. Taken as independent, half of the drifting pairs would pass. */
TEST(unrelated_series_pass_at_the_stated_rate_even_if_they_drift)
{
	assert_in_range(count_significant(0, 0), 25, 75);
	assert_in_range(count_significant(0.9, 0), 25, 75);
}

/* r is 0.45, which is more than six standard errors. */
TEST(a_real_effect_is_found)
{
	assert_in_range(count_significant(0, 0.5), 995, TRIALS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_gives_pearsons_r_with_its_sign),
		cmocka_unit_test(categories_give_the_correlation_ratio),
		cmocka_unit_test(category_means_are_weighted),
		cmocka_unit_test(a_constant_or_an_id_is_no_evidence),
		cmocka_unit_test(unrelated_series_pass_at_the_stated_rate_even_if_they_drift),
		cmocka_unit_test(a_real_effect_is_found),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
