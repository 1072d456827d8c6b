#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"
#include "stats/split.h"

#define COUNT 6

/* What is explained is the squares between the bins' means, over all squares. */
static const struct {
	const char *name;
	double keys[COUNT], values[COUNT];
	size_t max_bins, min_count;
	struct split want;
} cases[] = {
	{ "one step", { 1, 2, 3, 4, 5, 6 }, { 0, 0, 0, 0, 9, 9 }, 5, 1, { 2, { 1, 5 }, 1 } },
	{ "any order", { 6, 2, 4, 1, 5, 3 }, { 9, 0, 0, 0, 9, 0 }, 5, 1, { 2, { 1, 5 }, 1 } },
	{ "a bump", { 1, 2, 3, 4, 5, 6 }, { 0, 0, 9, 9, 0, 0 }, 5, 1, { 3, { 1, 3, 5 }, 1 } },
	{ "two steps", { 1, 2, 3, 4, 5, 6 }, { 0, 0, 3, 3, 9, 9 }, 5, 1, { 3, { 1, 3, 5 }, 1 } },
	{ "the larger step first",
	  { 1, 2, 3, 4, 5, 6 },
	  { 0, 0, 3, 3, 9, 9 },
	  2,
	  1,
	  { 2, { 1, 5 }, 75.0 / 84 } },
	{ "a slight step is not worth a bin",
	  { 1, 2, 3, 4, 5, 6 },
	  { 0, 0, 2, 2, 31, 31 },
	  5,
	  1,
	  { 2, { 1, 5 }, 1200.0 / 1204 } },
	{ "an outlier gets no bin of its own",
	  { 1, 2, 3, 4, 5, 6 },
	  { 0, 0, 0, 0, 0, 6 },
	  5,
	  2,
	  { 2, { 1, 5 }, 12.0 / 30 } },
	{ "equal keys stay together",
	  { 1, 1, 1, 2, 2, 2 },
	  { 0, 0, 0, 0, 6, 6 },
	  5,
	  1,
	  { 2, { 1, 2 }, 24.0 / 48 } },
	{ "one key", { 4, 4, 4, 4, 4, 4 }, { 0, 0, 0, 9, 9, 9 }, 5, 1, { 1, { 4 }, 0 } },
	{ "one value", { 1, 2, 3, 4, 5, 6 }, { 7, 7, 7, 7, 7, 7 }, 5, 1, { 1, { 1 }, 0 } },
	{ "too few", { 1, 2, 3, 4, 5, 6 }, { 0, 0, 0, 9, 9, 9 }, 5, 4, { 1, { 1 }, 0 } },
};

TEST(cuts_fall_where_the_response_changes)
{
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct split got = split_by_key(cases[i].keys, unweighted(cases[i].values, COUNT),
		                                cases[i].max_bins, cases[i].min_count);
		const struct split *want = &cases[i].want;
		CHECK(got.bin_count == want->bin_count, cases[i].name);
		CHECK(fabs(got.explained - want->explained) < 1e-12, cases[i].name);
		for (size_t bin = 0; bin < want->bin_count; bin++)
			CHECK(got.lowest_keys[bin] == want->lowest_keys[bin], cases[i].name);
	}
}

TEST(the_heavier_end_is_cut_off_first)
{
	const double keys[] = { 1, 2, 3 };
	struct sample heavy_low = { keys, VALUES(9, 1, 1), 3 };
	struct sample heavy_high = { keys, VALUES(1, 1, 9), 3 };
	CHECK_NEAR(split_by_key(keys, heavy_low, 2, 1).lowest_keys[1], 2, 0);
	CHECK_NEAR(split_by_key(keys, heavy_high, 2, 1).lowest_keys[1], 3, 0);
}

TEST(there_is_at_least_one_bin_and_at_most_the_limit)
{
	const double values[] = { 1, 2, 3, 4, 5, 6, 7, 8 };
	assert_int_equal(split_by_key(values, unweighted(values, 0), 99, 0).bin_count, 1);
	assert_int_equal(split_by_key(values, unweighted(values, 8), 99, 0).bin_count,
	                 SPLIT_BINS_MAX);
}

TEST(a_bin_holds_its_lowest_key_and_the_outer_bins_are_open)
{
	struct split split = { .bin_count = 3, .lowest_keys = { 10, 20, 30 } };
	assert_int_equal(split_bin_of(&split, -5), 0);
	assert_int_equal(split_bin_of(&split, 19.9), 0);
	assert_int_equal(split_bin_of(&split, 20), 1);
	assert_int_equal(split_bin_of(&split, 1e9), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cuts_fall_where_the_response_changes),
		cmocka_unit_test(the_heavier_end_is_cut_off_first),
		cmocka_unit_test(there_is_at_least_one_bin_and_at_most_the_limit),
		cmocka_unit_test(a_bin_holds_its_lowest_key_and_the_outer_bins_are_open),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
