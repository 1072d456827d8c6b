#include "support/unit.h"
#include "wire/sampling.h"

#define TRACE_COUNT (1 << 20)

/* Other tracers' ids may be mere counters, in either half. */
static void expect_even_samples(struct wire_trace step)
{
	unsigned admitted[WIRE_SAMPLE_DEPTH_MAX + 1] = { 0 };
	for (uint64_t i = 1; i <= TRACE_COUNT; i++) {
		uint8_t depth =
			wire_sample_depth((struct wire_trace){ i * step.high, i * step.low });
		assert_in_range(depth, 0, WIRE_SAMPLE_DEPTH_MAX);
		for (int shift = 0; shift <= WIRE_SAMPLE_DEPTH_MAX; shift++)
			admitted[shift] += wire_gate_admits(wire_gate(true, shift), depth);
	}
	assert_int_equal(admitted[0], TRACE_COUNT);
	for (int shift = 1; shift <= WIRE_SAMPLE_DEPTH_MAX; shift++) {
		double expected = TRACE_COUNT >> shift;
		CHECK_NEAR(admitted[shift], expected, 4 * sqrt(expected));
	}
}

TEST(each_shift_halves_the_sample)
{
	expect_even_samples((struct wire_trace){ .low = 1 });
	expect_even_samples((struct wire_trace){ .high = UINT64_C(1) << 32 });
}

TEST(a_shut_gate_admits_nothing)
{
	for (int depth = 0; depth <= WIRE_SAMPLE_DEPTH_MAX; depth++)
		assert_false(wire_gate_admits(wire_gate(false, 0), depth));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_shift_halves_the_sample),
		cmocka_unit_test(a_shut_gate_admits_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
