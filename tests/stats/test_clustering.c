#include "support/unit.h"

#include <string.h>

#include "base/memory.h"
#include "samples.h"
#include "stats/clustering.h"

#define COUNT_MAX 4000
#define DIMENSION_COUNT 10

/* The response is the logarithm of the first two dimensions' sum. */
struct cloud {
	double values[DIMENSION_COUNT][COUNT_MAX];
	double step, shift_min;
	size_t count;
	uint8_t labels[COUNT_MAX];
};

static struct cloud cloud;

static double draw_narrow(uint64_t *seed)
{
	return 100 * exp(0.1 * draw_normal(seed));
}

static double draw_wide(uint64_t *seed)
{
	return 100 * exp(1.5 * draw_normal(seed));
}

static double draw_flat(uint64_t *seed)
{
	return 200 * draw_uniform(seed);
}

static double draw_pareto(uint64_t *seed)
{
	return 50 / draw_uniform(seed);
}

static double draw_rounded(uint64_t *seed)
{
	return 25 * round(4 + draw_normal(seed));
}

static void fill(size_t count, double (*draw)(uint64_t *), uint64_t *seed)
{
	cloud.count = count;
	cloud.step = draw == draw_rounded ? 25 : 0;
	cloud.shift_min = 0;
	for (size_t dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
		for (size_t i = 0; i < count; i++)
			cloud.values[dimension][i] = draw(seed);
	}
}

static size_t count_clusters(void)
{
	struct dimension dimensions[DIMENSION_COUNT];
	for (size_t i = 0; i < DIMENSION_COUNT; i++)
		dimensions[i] = (struct dimension){ cloud.values[i], 0.25, cloud.step, false };
	static double response[COUNT_MAX];
	for (size_t i = 0; i < cloud.count; i++)
		response[i] = log(100 + cloud.values[0][i] + cloud.values[1][i]);
	struct clustering clustering = { dimensions, DIMENSION_COUNT, cloud.count, response,
		                         cloud.shift_min };
	return clustering_label(&clustering, cloud.labels);
}

/* Every `period`th observation from `first` on. */
static void shift(size_t dimension, size_t first, size_t period, double amount)
{
	for (size_t i = first; i < cloud.count; i += period)
		cloud.values[dimension][i] += amount;
}

static void check_cluster(size_t first, size_t period)
{
	for (size_t i = 0; i < cloud.count; i++)
		assert_int_equal(cloud.labels[i] == cloud.labels[first], i % period == first);
}

TEST(test_one_mode_is_one_cluster)
{
	static const struct {
		const char *name;
		double (*draw)(uint64_t *);
	} shapes[] = {
		{ "narrow", draw_narrow }, { "wide", draw_wide },       { "flat", draw_flat },
		{ "Pareto", draw_pareto }, { "rounded", draw_rounded },
	};
	uint64_t seed = 1;
	for (size_t i = 0; i < ARRAY_LEN(shapes); i++) {
		size_t wrong = 0;
		for (size_t count = 1; count <= COUNT_MAX; count += count / 8 + 1) {
			fill(count, shapes[i].draw, &seed);
			wrong += count_clusters() != 1;
		}
		CHECK(wrong <= 1, shapes[i].name);
	}
}

TEST(test_clusters_are_found_among_heavy_tailed_noise)
{
	uint64_t seed = 2;
	fill(COUNT_MAX, draw_pareto, &seed);
	for (size_t i = 0; i < cloud.count; i++) {
		cloud.values[0][i] = draw_narrow(&seed);
		cloud.values[1][i] = draw_narrow(&seed);
	}
	shift(0, 1, 10, 150);
	shift(1, 2, 100, 150);
	assert_int_equal(count_clusters(), 3);
	check_cluster(1, 10);
	check_cluster(2, 100);
}

TEST(test_a_handful_beyond_a_wide_gap)
{
	uint64_t seed = 3;
	fill(60, draw_narrow, &seed);
	shift(0, 0, 10, 900);
	assert_int_equal(count_clusters(), 2);
	check_cluster(0, 10);
}

TEST(test_a_mode_may_have_to_move_the_response)
{
	uint64_t seed = 4;
	fill(1000, draw_narrow, &seed);
	shift(5, 0, 2, 500);
	assert_int_equal(count_clusters(), 2);
	cloud.shift_min = 0.05;
	assert_int_equal(count_clusters(), 1);
}

TEST(test_the_unmeasured_go_by_their_response)
{
	uint64_t seed = 5;
	fill(1000, draw_narrow, &seed);
	memset(cloud.values[1], 0, sizeof(cloud.values[1]));
	for (size_t i = 0; i < cloud.count; i++) {
		double value = draw_flat(&seed);
		bool is_measured = i % 2 || fabs(value - 100) < 20;
		cloud.values[0][i] = value;
		cloud.values[5][i] = is_measured ? 1000.0 * (value > 100) : NAN;
	}
	assert_int_equal(count_clusters(), 2);
	for (size_t i = 0; i < cloud.count; i++)
		assert_int_equal(cloud.labels[i], cloud.values[0][i] > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_one_mode_is_one_cluster),
		cmocka_unit_test(test_clusters_are_found_among_heavy_tailed_noise),
		cmocka_unit_test(test_a_handful_beyond_a_wide_gap),
		cmocka_unit_test(test_a_mode_may_have_to_move_the_response),
		cmocka_unit_test(test_the_unmeasured_go_by_their_response),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
