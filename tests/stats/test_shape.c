#include "support/unit.h"

#include "base/memory.h"
#include "samples.h"
#include "stats/shape.h"

#define TRIALS 100
#define RESOLUTION_NS 1e4

/* Log-normal times, of which the first few are delayed. */
struct workload {
	const char *name;
	size_t count;
	double median_ns, spread;
	size_t delayed_count;
	double delay_ns;
};

static int count_irregular(const struct workload *workload)
{
	uint64_t seed = 1;
	int irregular = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		double times[SAMPLE_COUNT_MAX];
		for (size_t i = 0; i < workload->count; i++) {
			times[i] = workload->median_ns * exp(workload->spread * draw_normal(&seed));
			times[i] += i < workload->delayed_count ? workload->delay_ns : 0;
		}
		irregular += shape_is_irregular(unweighted(times, workload->count), RESOLUTION_NS);
	}
	return irregular;
}

TEST(ordinary_work_is_regular)
{
	static const struct workload cases[] = {
		{ "nothing", 0, 1e6, 0, 0, 0 },          { "zeros", 100, 0, 0, 0, 0 },
		{ "a constant", 100, 1e6, 0, 0, 0 },     { "a narrow spread", 300, 1e6, 0.1, 0, 0 },
		{ "a wide spread", 300, 1e6, 1, 0, 0 },  { "few requests", 20, 1e6, 0.5, 0, 0 },
		{ "two strays", 300, 1e6, 0.2, 2, 2e7 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(count_irregular(&cases[i]) <= 5, cases[i].name);
}

TEST(a_second_mode_or_a_far_tail_is_irregular)
{
	static const struct workload cases[] = {
		{ "half miss a cache", 100, 1e6, 0.2, 50, 4e6 },
		{ "most are slow", 100, 1e6, 0.2, 80, 9e6 },
		{ "one in a hundred stalls", 500, 1e6, 0.3, 5, 5e7 },
		{ "a wait that is mostly zero", 100, 0, 0, 10, 1e6 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(count_irregular(&cases[i]) >= 95, cases[i].name);
}

TEST(jitter_in_a_negligible_time_is_no_shape)
{
	static const struct workload cases[] = {
		{ "two modes 200 ns apart", 100, 100, 0.1, 50, 200 },
		{ "a tail of a microsecond", 500, 100, 0.1, 5, 1000 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(count_irregular(&cases[i]) == 0, cases[i].name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_work_is_regular),
		cmocka_unit_test(a_second_mode_or_a_far_tail_is_irregular),
		cmocka_unit_test(jitter_in_a_negligible_time_is_no_shape),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
