#include "support/unit.h"

#include "sketch.h"
#include "trace/sampling.h"

/* The digits are a hexadecimal fraction: the share of requests that is rejected. */
TEST(a_threshold_gives_one_over_the_share_that_is_kept)
{
	static const struct {
		const char *trace_state;
		double want;
	} cases[] = {
		{ "ot=th:0", 1 },
		{ "ot=th:8", 2 },
		{ "ot=th:c", 4 },
		{ "ot=th:08", 32.0 / 31 },
		{ "ot=th:ff", 256 },
		{ "ot=th:ffffffffffffff", 0x1p56 },
		{ "vendor=x, ot=rv:0123456789abcd;th:c ,other=y", 4 },
		{ "", 1 },
		{ "ot=th:", 1 },
		{ "ot=th:zz", 1 },
		{ "ot=th:800000000000000", 1 },
		{ "not=th:8", 1 },
	};
	struct sketch sketch = { 0 };
	struct trace *trace = sketch_trace(&sketch, "r 0-9; r>x 1-2");
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct span_extras extras = { .trace_state = cases[i].trace_state };
		find_span(trace, "x")->extras = &extras;
		CHECK(fabs(sampling_weight(trace) - cases[i].want) < 1e-12, cases[i].trace_state);
	}
	sketch_free(&sketch);
}

TEST(a_samplers_parameter_counts_only_as_a_probability_on_a_root)
{
	static const struct {
		const char *spans;
		double want;
	} cases[] = {
		{ "r 0-9", 1 },
		{ "r 0-9, sampler.type=probabilistic, sampler.param=0.125", 8 },
		{ "r 0-9, sampler.type=ratelimiting, sampler.param=0.5", 1 },
		{ "r 0-9, sampler.param=0", 1 },
		{ "r 0-9, sampler.param=2", 1 },
		{ "r 0-9; r>x 1-2, sampler.param=0.5", 1 },
		{ "x 0-4, sampler.param=0.5; y 5-9", 2 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		CHECK(sketch_trace(&sketch, cases[i].spans)->weight == cases[i].want,
		      cases[i].spans);
		sketch_free(&sketch);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_threshold_gives_one_over_the_share_that_is_kept),
		cmocka_unit_test(a_samplers_parameter_counts_only_as_a_probability_on_a_root),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
