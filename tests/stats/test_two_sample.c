#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"
#include "stats/exceedances.h"
#include "stats/significance.h"
#include "stats/two_sample.h"

#define EACH 400
#define TRIALS 200

struct pair {
	struct observation items[2 * EACH];
	size_t count;
};

static void add(struct pair *pair, uint32_t sample, uint32_t stratum, double value)
{
	pair->items[pair->count++] = (struct observation){ value, stratum, sample };
}

/* That the second sample is the larger. */
static struct side_evidence evidence_of(const struct pair *pair, size_t stratum_count)
{
	struct side_evidence evidence[2];
	two_samples_test((struct two_samples){ pair->items, pair->count, stratum_count }, evidence);
	return evidence[1];
}

static struct pair draw_pair(uint64_t *seed, double persistence, double shift)
{
	struct pair pair = { 0 };
	double values[EACH];
	for (uint32_t sample = 0; sample < 2; sample++) {
		draw_series(seed, persistence, values, EACH);
		for (size_t i = 0; i < EACH; i++)
			add(&pair, sample, 0, values[i] + sample * shift);
	}
	return pair;
}

TEST(students_tail_agrees_with_the_tables)
{
	CHECK_NEAR(student_tail(0, 5), 0.5, 1e-9);
	CHECK_NEAR(student_tail(6.314, 1), 0.05, 1e-4);
	CHECK_NEAR(student_tail(3.169, 10), 0.005, 1e-5);
}

TEST(exceedances_are_counted_exactly)
{
	struct exceedances one = { { 8, 40 }, { 1, 50 } };
	CHECK_NEAR(exceedances_p_value(&one, 1), hypergeometric_tail(one.a, one.b), 1e-12);

	/* Both pairs of hits fall to a, with chances of 1 in 6 and 1 in 10. */
	struct exceedances two[] = { { { 2, 2 }, { 0, 2 } }, { { 2, 2 }, { 0, 3 } } };
	CHECK_NEAR(exceedances_p_value(two, 2), 1.0 / 60, 1e-12);
}

TEST(like_samples_rarely_differ_even_if_neighbours_resemble_each_other)
{
	static const double persistences[] = { 0, 0.8 };
	uint64_t seed = 1;
	for (size_t i = 0; i < ARRAY_LEN(persistences); i++) {
		size_t alarms = 0;
		for (size_t trial = 0; trial < TRIALS; trial++) {
			struct pair pair = draw_pair(&seed, persistences[i], 0);
			alarms += evidence_p_value(evidence_of(&pair, 1)) < 0.05;
		}
		assert_in_range(alarms, 0, TRIALS / 20);
	}
}

TEST(a_shift_is_found)
{
	uint64_t seed = 2;
	struct pair pair = draw_pair(&seed, 0, 0.5);
	assert_true(evidence_of(&pair, 1).shift < 1e-6);
}

TEST(a_few_large_values_are_found_unless_they_come_in_one_burst)
{
	const size_t hits = 20;
	uint64_t seed = 3;
	struct pair scattered = draw_pair(&seed, 0, 0);
	struct pair burst = scattered;
	for (size_t i = 0; i < hits; i++) {
		scattered.items[EACH + i * (EACH / hits)].value += 10;
		burst.items[EACH + i].value += 10;
	}
	assert_true(evidence_of(&scattered, 1).tail < 1e-3);
	assert_true(evidence_of(&burst, 1).tail > 0.05);
}

TEST(a_leap_shows_against_a_single_value)
{
	static const struct {
		const char *name;
		double ratio;
		bool is_sure;
	} cases[] = { { "a hundred times", 100, true }, { "twice", 2, false } };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct pair pair = { 0 };
		add(&pair, 0, 0, 0);
		for (int j = 0; j < 10; j++)
			add(&pair, 1, 0, log(cases[i].ratio) + 0.01 * j);
		CHECK((evidence_p_value(evidence_of(&pair, 1)) < 0.01) == cases[i].is_sure,
		      cases[i].name);
	}
}

TEST(more_of_a_slow_stratum_is_no_evidence)
{
	uint64_t seed = 4;
	struct pair pair = { 0 };
	for (uint32_t sample = 0; sample < 2; sample++) {
		for (size_t i = 0; i < EACH; i++) {
			uint32_t stratum = draw_uniform(&seed) < (sample ? 0.9 : 0.1);
			add(&pair, sample, stratum,
			    stratum * 10 + (1 + 4 * stratum) * draw_normal(&seed));
		}
	}
	assert_true(evidence_p_value(evidence_of(&pair, 2)) > 0.05);
}

TEST(constants_and_nothing_are_no_evidence)
{
	struct pair pair = { 0 };
	CHECK_NEAR(evidence_p_value(evidence_of(&pair, 0)), 1, 0);
	for (uint32_t i = 0; i < 50; i++)
		add(&pair, i % 2, 0, 7);
	CHECK_NEAR(evidence_p_value(evidence_of(&pair, 1)), 1, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(students_tail_agrees_with_the_tables),
		cmocka_unit_test(exceedances_are_counted_exactly),
		cmocka_unit_test(like_samples_rarely_differ_even_if_neighbours_resemble_each_other),
		cmocka_unit_test(a_shift_is_found),
		cmocka_unit_test(a_few_large_values_are_found_unless_they_come_in_one_burst),
		cmocka_unit_test(a_leap_shows_against_a_single_value),
		cmocka_unit_test(more_of_a_slow_stratum_is_no_evidence),
		cmocka_unit_test(constants_and_nothing_are_no_evidence),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
