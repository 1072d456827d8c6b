/* A live plane that knows only the root, a, until it samples a stack. Then it also lists b. */
#include "base/clock.h"
#include "control/fixture.h"
#include "control/loop.h"
#include "support/unit.h"

#define REQUESTS_PER_STEP 10
#define STEP_NS (100 * NS_PER_MS)
#define STEPS 600
#define POINT_B 1

struct plane_state {
	struct point points[2];
	size_t point_count;
	size_t blind_explorations; /* still to come, in which it catches no stack */
	size_t explorations;
	bool is_scouting, is_b_on;
	struct arena arena;
};

static bool is_slow(size_t number)
{
	return number % 5 == 0;
}

static struct trace request_number(struct plane_state *plane, size_t number)
{
	struct trace request = fixture_trace(plane->is_b_on ? "a(b)" : "a", &plane->arena);
	for (uint32_t i = 0; i < request.span_count; i++) {
		struct span *span = &request.spans[i];
		span->trace.low = number + 1;
		span->start_ns = (int64_t)number * STEP_NS / REQUESTS_PER_STEP + i * NS_PER_US;
		span->end_ns =
			span->start_ns + (is_slow(number) ? 9 : 1) * NS_PER_MS - 2 * NS_PER_US * i;
	}
	return request;
}

static void obey(struct plane_state *plane, struct decisions decisions)
{
	for (size_t i = 0; i < decisions.switch_count; i++) {
		if (decisions.switches[i].point == POINT_B)
			plane->is_b_on = decisions.switches[i].on;
	}
	bool scouts = decisions.exploration.scout_after_ns;
	plane->explorations += scouts && !plane->is_scouting;
	plane->is_scouting = scouts;
}

static void take_step(struct plane_state *plane, struct loop *loop, size_t step)
{
	static const uint32_t stack[] = { POINT_B };
	struct trace traces[REQUESTS_PER_STEP];
	struct sighting sightings[REQUESTS_PER_STEP];
	struct observation seen = { .points = plane->points,
		                    .traces = traces,
		                    .trace_count = REQUESTS_PER_STEP,
		                    .sightings = sightings,
		                    .can_explore = true,
		                    .now_ns = (int64_t)(step + 1) * STEP_NS };
	seen.settled_ns = seen.now_ns;
	seen.switched_ns = seen.now_ns - STEP_NS;
	bool sees = plane->is_scouting && plane->explorations > plane->blind_explorations;
	for (size_t i = 0; i < REQUESTS_PER_STEP; i++) {
		traces[i] = request_number(plane, step * REQUESTS_PER_STEP + i);
		if (sees && is_slow(i))
			sightings[seen.sighting_count++] =
				(struct sighting){ &traces[i], .points = stack, .point_count = 1 };
	}
	seen.point_count = plane->point_count = sees ? 2 : plane->point_count;
	obey(plane, loop_step(loop, &seen));
}

/* Returns how often it explored. */
static size_t expect_only_finding(size_t blind_explorations, const char *name)
{
	struct plane_state plane = {
		.points = { { .service = SYMBOL("web"), .name = SYMBOL("a"), .skeleton = true },
		            { .service = SYMBOL("web"), .name = SYMBOL("b"), .is_found = true } },
		.point_count = 1,
		.blind_explorations = blind_explorations,
	};
	struct config config = config_default();
	struct loop *loop = loop_new(
		(struct loop_options){ &config, strategy_at(0), .budget = BUDGET_DEFAULT });
	for (size_t step = 1; step < STEPS; step++)
		take_step(&plane, loop, step);

	struct report report = { 0 };
	loop_report(loop, &report);
	assert_int_equal(report.findings.count, 1);
	assert_string_equal(report.findings.items[0].blamed.name->text, name);
	report_free(&report);
	loop_free(loop);
	arena_free(&plane.arena);
	return plane.explorations;
}

TEST(stacks_lead_beneath_the_root)
{
	assert_int_equal(expect_only_finding(0, "b"), 1);
}

TEST(a_search_that_caught_no_stack_is_made_again)
{
	assert_int_equal(expect_only_finding(1, "b"), 2);
	assert_int_equal(expect_only_finding(2, "b"), 3);
}

TEST(where_none_can_be_caught_it_tries_ever_more_rarely)
{
	assert_in_range(expect_only_finding(SIZE_MAX, "a"), 3, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stacks_lead_beneath_the_root),
		cmocka_unit_test(a_search_that_caught_no_stack_is_made_again),
		cmocka_unit_test(where_none_can_be_caught_it_tries_ever_more_rarely),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
