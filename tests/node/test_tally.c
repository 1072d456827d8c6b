/* What the stalls that a hunt has counted add to a report's groups. */
#include "base/units.h"
#include "node/hunt/tally.h"
#include "node/stall_finding.h"
#include "support/unit.h"

#define STALL_NS (200 * NS_PER_MS)

static double max_ns_after_stall(struct latency_summary recorded)
{
	struct frame type = { SYMBOL("shop"), SYMBOL("GET") };
	struct occurrence stall = { .thread.service = type.service,
		                    .type = type.name,
		                    .length_ns = STALL_NS };
	struct hunt_tally tally = { 0 };
	hunt_tally_add(&tally, &stall);
	struct report report = { 0 };
	vec_push(&report.groups,
	         (struct group){ .name = stall_group_of(type), .latency = recorded });
	hunt_tally_stretch_groups(&tally, &report);
	double max_ns = report.groups.items->latency.max_ns;
	report_free(&report);
	hunt_tally_free(&tally);
	return max_ns;
}

TEST(a_stall_is_its_group_s_slowest_even_beside_requests_of_no_length)
{
	const struct latency_summary cases[] = {
		{ .count = 2, .min_ns = 50, .max_ns = 900 },
		{ .count = 2, .min_ns = 0, .max_ns = 900 },
		{ .count = 2, .min_ns = 0, .max_ns = 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_int_equal((int64_t)max_ns_after_stall(cases[i]), STALL_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stall_is_its_group_s_slowest_even_beside_requests_of_no_length),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
