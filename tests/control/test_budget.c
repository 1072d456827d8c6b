#include "control/budget.h"
#include "control/fixture.h"
#include "support/unit.h"

#define HITS_PER_S 1000
#define WAITS (-1)

/* Every point is hit equally often, and `full_points` of them fit the budget unsampled. */
static void allot(struct points *points, double full_points, struct claim *const *claims,
                  size_t count)
{
	struct meter meter = { .usage = { .record_cost_ns = 40, .record_bytes = 1 }, .seconds = 1 };
	vec_for_each(state, &points->all) {
		state->hits = HITS_PER_S;
		state->seconds = 1;
	}
	struct budget budget = { INFINITY, full_points * HITS_PER_S / 0.8 };
	switch_list switches = { 0 };
	budget_allot(budget, &meter, points, claims, count, &switches);
	vec_free(&switches);
}

static int shift_of(const struct claim *claim)
{
	return claim->granted ? claim->sample_shift : WAITS;
}

TEST(claims_are_served_in_rank_order)
{
	static const struct {
		const char *name, *first, *second;
		double full_points;
		int first_shift, second_shift;
	} cases[] = {
		{ "there is room for all", "bc", "de", 5.1, 0, 0 },
		{ "the second gets what is left", "bc", "de", 3.6, 0, 2 },
		{ "the first is sampled too", "bc", "de", 2.2, 1, 4 },
		{ "a point wanted twice is paid once", "bc", "bc", 3.1, 0, 0 },
		{ "the skeleton comes first", "bc", "de", 0.9, WAITS, WAITS },
		{ "wanting nothing is always allowed", "bc", "", 0.9, WAITS, 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct points points = fixture_points("abcde");
		point_set sets[] = { fixture_set(&points, cases[i].first),
			             fixture_set(&points, cases[i].second) };
		struct claim first = { .points = &sets[0] };
		struct claim second = { .points = &sets[1] };
		allot(&points, cases[i].full_points, (struct claim *[]){ &first, &second }, 2);
		CHECK(shift_of(&first) == cases[i].first_shift, cases[i].name);
		CHECK(shift_of(&second) == cases[i].second_shift, cases[i].name);
		CHECK(points.all.items[0].on && !points.all.items[0].sample_shift, cases[i].name);
		CHECK(points.all.items[1].on == first.granted, cases[i].name);
		vec_free(&sets[0]);
		vec_free(&sets[1]);
		points_free(&points);
	}
}

TEST(a_small_gain_does_not_change_the_rate)
{
	struct points points = fixture_points("ab");
	point_set set = fixture_set(&points, "b");
	struct claim claim = { .points = &set };
	static const struct {
		double full_points;
		int shift;
	} steps[] = { { 1.3, 2 }, { 1.6, 2 }, { 2.1, 0 }, { 1.6, 1 } };
	for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
		allot(&points, steps[i].full_points, (struct claim *[]){ &claim }, 1);
		assert_int_equal(shift_of(&claim), steps[i].shift);
	}
	vec_free(&set);
	points_free(&points);
}

TEST(an_instant_is_too_short_to_give_a_rate)
{
	struct meter meter = { .usage = { 40, 64, .records = 1 }, .now_ns = 1 };
	CHECK_NEAR(meter_overhead(&meter), 0, 1e-5);
	CHECK_NEAR(meter_bytes_per_s(&meter), 0, 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(claims_are_served_in_rank_order),
		cmocka_unit_test(a_small_gain_does_not_change_the_rate),
		cmocka_unit_test(an_instant_is_too_short_to_give_a_rate),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
