/* A live plane that knows the root, a, and its call of c. Once it has sampled a stack, it also
 * lists b, which is where requests are slow. */
#include "base/clock.h"
#include "control/fixture.h"
#include "control/loop.h"
#include "support/unit.h"

#define REQUESTS_PER_STEP 10
#define STEP_NS (100 * NS_PER_MS)
#define STEPS 600
#define POINT_B 2

struct noise {
	size_t blind_explorations; /* the first so many catch no stack */
	size_t distractions;       /* for the first so many times that b is on, c is slow instead */
};

struct plane_state {
	struct point points[POINT_B + 1];
	size_t point_count;
	struct noise noise;
	size_t explorations, times_b_was_on;
	bool is_scouting, is_b_on;
	struct arena arena;
};

static bool is_slow(size_t number)
{
	return number % 5 == 0;
}

static struct trace request_number(struct plane_state *plane, size_t number)
{
	struct trace request = fixture_trace(plane->is_b_on ? "a(cb)" : "a(c)", &plane->arena);
	int64_t start_ns = (int64_t)number * STEP_NS / REQUESTS_PER_STEP;
	int64_t extra_ns = is_slow(number) ? 8 * NS_PER_MS : 0;
	bool is_distracting = plane->is_b_on && plane->times_b_was_on <= plane->noise.distractions;
	int64_t middle_ns = start_ns + NS_PER_MS / 2 + (is_distracting ? extra_ns : 0);
	int64_t end_ns = start_ns + NS_PER_MS + extra_ns;
	const int64_t times_ns[][2] = { { start_ns, end_ns },
		                        { start_ns + 1, middle_ns },
		                        { middle_ns + 1, end_ns - 1 } };
	for (uint32_t i = 0; i < MIN(request.span_count, ARRAY_LEN(times_ns)); i++) {
		request.spans[i].trace.low = number + 1;
		request.spans[i].start_ns = times_ns[i][0];
		request.spans[i].end_ns = times_ns[i][1];
	}
	return request;
}

static void obey(struct plane_state *plane, struct decisions decisions)
{
	for (size_t i = 0; i < decisions.switch_count; i++) {
		if (decisions.switches[i].point != POINT_B)
			continue;
		plane->times_b_was_on += decisions.switches[i].on && !plane->is_b_on;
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
	bool sees = plane->is_scouting && plane->explorations > plane->noise.blind_explorations;
	for (size_t i = 0; i < REQUESTS_PER_STEP; i++) {
		traces[i] = request_number(plane, step * REQUESTS_PER_STEP + i);
		if (sees && is_slow(i))
			sightings[seen.sighting_count++] =
				(struct sighting){ &traces[i], .points = stack, .point_count = 1 };
	}
	seen.point_count = plane->point_count = sees ? POINT_B + 1 : plane->point_count;
	obey(plane, loop_step(loop, &seen));
}

/* Returns how often it explored. */
static size_t expect_only_finding(struct noise noise, const char *name)
{
	struct plane_state plane = {
		.points = { { .name = SYMBOL("a"), .skeleton = true },
		            { .name = SYMBOL("c"), .skeleton = true, .is_leaf = true },
		            { .name = SYMBOL("b"), .is_found = true } },
		.point_count = POINT_B,
		.noise = noise,
	};
	for (size_t i = 0; i < ARRAY_LEN(plane.points); i++)
		plane.points[i].service = SYMBOL("web");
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
	assert_int_equal(expect_only_finding((struct noise){ 0 }, "b"), 1);
}

TEST(a_search_that_caught_no_stack_is_made_again)
{
	assert_int_equal(expect_only_finding((struct noise){ .blind_explorations = 1 }, "b"), 2);
	assert_int_equal(expect_only_finding((struct noise){ .blind_explorations = 2 }, "b"), 3);
}

TEST(a_search_bears_two_distractions_and_is_made_again_after_more)
{
	assert_int_equal(expect_only_finding((struct noise){ .distractions = 2 }, "b"), 1);
	assert_int_equal(expect_only_finding((struct noise){ .distractions = 4 }, "b"), 2);
}

TEST(where_none_can_be_caught_it_tries_ever_more_rarely)
{
	assert_in_range(expect_only_finding((struct noise){ .blind_explorations = SIZE_MAX }, "a"),
	                3, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stacks_lead_beneath_the_root),
		cmocka_unit_test(a_search_that_caught_no_stack_is_made_again),
		cmocka_unit_test(a_search_bears_two_distractions_and_is_made_again_after_more),
		cmocka_unit_test(where_none_can_be_caught_it_tries_ever_more_rarely),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
