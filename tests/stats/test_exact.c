#include "support/unit.h"

#include "base/memory.h"
#include "stats/exact.h"

/* The references are sums of binomial coefficients, in whole numbers. */
TEST(test_hypergeometric_tail)
{
	static const struct {
		const char *name;
		struct proportion a, b;
		double want;
	} cases[] = {
		{ "the lady tasting tea", { 4, 4 }, { 0, 4 }, 1.0 / 70 },
		{ "with one mistake", { 3, 4 }, { 1, 4 }, 17.0 / 70 },
		{ "at the mean", { 2, 4 }, { 2, 4 }, 53.0 / 70 },
		{ "below the mean", { 1, 4 }, { 3, 4 }, 69.0 / 70 },
		{ "the least there can be", { 2, 5 }, { 3, 3 }, 1 },
		{ "no hits", { 0, 9 }, { 0, 9 }, 1 },
		{ "an empty side", { 3, 5 }, { 0, 0 }, 1 },
		{ "thousands", { 130, 5000 }, { 60, 5000 }, 1.618757553e-07 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		double got = hypergeometric_tail(cases[i].a, cases[i].b);
		CHECK(fabs(got / cases[i].want - 1) < 1e-8, cases[i].name);
	}
}

TEST(test_fisher_looks_both_ways)
{
	struct proportion all = { 4, 4 };
	struct proportion none = { 0, 4 };
	CHECK_NEAR(fisher_p_value(all, none), 2.0 / 70, 1e-12);
	CHECK_NEAR(fisher_p_value(none, all), 2.0 / 70, 1e-12);
	CHECK_NEAR(fisher_p_value(all, all), 1, 0);
}

TEST(test_strata_undo_a_change_of_mix)
{
	struct stratified_rates rates = { 0 };
	stratified_rates_add(&rates, (struct proportion){ 81, 90 }, (struct proportion){ 9, 10 });
	stratified_rates_add(&rates, (struct proportion){ 1, 10 }, (struct proportion){ 9, 90 });
	CHECK_NEAR(stratified_p_value(rates), 1, 0);

	stratified_rates_add(&rates, (struct proportion){ 45, 50 }, (struct proportion){ 5, 50 });
	CHECK_NEAR(rates.excess, 20, 1e-9);
	assert_true(stratified_p_value(rates) < 1e-9);
}

TEST(test_false_discovery_adjustment)
{
	double p_values[] = { 0.04, 0.001, 0.5, 0.03 };
	const double want[] = { 0.04 * 8 / 3, 0.008, 1, 0.04 * 8 / 3 };
	false_discovery_adjust(p_values, ARRAY_LEN(p_values), 8);
	for (size_t i = 0; i < ARRAY_LEN(want); i++)
		CHECK_NEAR(p_values[i], want[i], 1e-12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_hypergeometric_tail),
		cmocka_unit_test(test_fisher_looks_both_ways),
		cmocka_unit_test(test_strata_undo_a_change_of_mix),
		cmocka_unit_test(test_false_discovery_adjustment),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
