#include "base/units.h"
#include "node/timebase.h"
#include "support/unit.h"
#include "trace/span.h"

#define TICKS_PER_S INT64_C(3000000000)
#define START_NS (1000 * NS_PER_S)

static struct clock_reading reading_at(int64_t second)
{
	return (struct clock_reading){ second * TICKS_PER_S, START_NS + second * NS_PER_S };
}

/* Its first estimate of the rate is wrong by 100 parts in a million. */
static struct timebase rough_timebase(void)
{
	struct clock_reading first = reading_at(0);
	first.ns -= 100 * NS_PER_US;
	struct timebase base;
	timebase_start(&base, first, reading_at(1));
	return base;
}

TEST(steering_cancels_drift_without_a_jump)
{
	struct timebase base = rough_timebase();
	for (int second = 2; second < 6; second++) {
		struct clock_reading now = reading_at(second);
		int64_t present_ns = timebase_ns(&base, now.ticks);
		int64_t past_ns = timebase_ns(&base, now.ticks - TICKS_PER_S / 2);
		timebase_steer(&base, now);
		assert_int_equal(timebase_ns(&base, now.ticks), present_ns);
		assert_int_equal(timebase_ns(&base, now.ticks - TICKS_PER_S / 2), past_ns);
	}
	CHECK_NEAR(timebase_ns(&base, reading_at(6).ticks) - reading_at(6).ns, 0, 10);
}

TEST(a_suspend_starts_the_mapping_anew)
{
	struct timebase base = rough_timebase();
	struct clock_reading woken = { reading_at(3600).ticks, reading_at(2).ns };
	timebase_steer(&base, woken);
	assert_int_equal(timebase_ns(&base, woken.ticks), woken.ns);
}

TEST(any_ticks_give_a_time_in_range)
{
	struct timebase base = rough_timebase();
	for (int bit = 0; bit < 64; bit++) {
		assert_in_range(timebase_ns(&base, UINT64_C(1) << bit), 0, TIME_MAX_NS);
		assert_in_range(timebase_ns(&base, UINT64_MAX << bit), 0, TIME_MAX_NS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steering_cancels_drift_without_a_jump),
		cmocka_unit_test(a_suspend_starts_the_mapping_anew),
		cmocka_unit_test(any_ticks_give_a_time_in_range),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
