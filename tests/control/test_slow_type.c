/* A live plane with many fast requests, f, and a few that are always slow, s. Its kernel's point
 * tells nothing, so that a search of s waits a while at the bottom. */
#include "base/clock.h"
#include "control/fixture.h"
#include "control/loop.h"
#include "support/unit.h"

#define REQUESTS_PER_STEP 200 /* of which the first is slow */
#define STEP_NS (250 * NS_PER_MS)
#define STEPS 400
#define FAST_NS (50 * NS_PER_US)
#define SLOW_NS (40 * NS_PER_MS)
#define STALL_NS (1000 * NS_PER_MS)
#define SOON_NS (20 * NS_PER_S)

static struct trace request_of(size_t step, size_t index, int64_t latency_ns, struct arena *arena)
{
	struct trace request = fixture_trace(index ? "f" : "s", arena);
	size_t number = step * REQUESTS_PER_STEP + index;
	request.spans->trace.low = number + 1;
	request.spans->start_ns = (int64_t)number * STEP_NS / REQUESTS_PER_STEP;
	request.spans->end_ns = request.spans->start_ns + latency_ns;
	return request;
}

/* Returns whether a search has concluded. */
static bool take_step(struct loop *loop, size_t step, int64_t slow_ns, struct arena *arena)
{
	const struct symbol *service = SYMBOL("web");
	const struct point points[] = {
		{ .service = service, .name = SYMBOL("f"), .skeleton = true, .is_leaf = true },
		{ .service = service, .name = SYMBOL("s"), .skeleton = true, .is_leaf = true },
		{ .service = service, .name = SYMBOL("kernel:scheduling"), .kind = POINT_KERNEL },
	};
	struct trace traces[REQUESTS_PER_STEP];
	for (size_t i = 0; i < REQUESTS_PER_STEP; i++)
		traces[i] = request_of(step, i, i ? FAST_NS : slow_ns, arena);
	struct observation seen = { .points = points,
		                    .point_count = ARRAY_LEN(points),
		                    .traces = traces,
		                    .trace_count = REQUESTS_PER_STEP,
		                    .switched_ns = (int64_t)step * STEP_NS,
		                    .now_ns = (int64_t)(step + 1) * STEP_NS,
		                    .settled_ns = (int64_t)(step + 1) * STEP_NS };
	struct decisions decisions = loop_step(loop, &seen);

	bool has_concluded = false;
	for (size_t i = 0; i < decisions.step_count; i++)
		has_concluded |= decisions.steps[i].action == STEP_CONCLUDE;
	return has_concluded;
}

static int64_t time_to_conclude_ns(size_t first_stall, size_t stall_count)
{
	struct config config = config_default();
	struct loop *loop = loop_new(
		(struct loop_options){ &config, strategy_at(0), .budget = BUDGET_DEFAULT });
	struct arena arena = { 0 };
	size_t step = 1;
	for (; step < STEPS; step++) {
		bool stalls = step >= first_stall && step < first_stall + stall_count;
		if (take_step(loop, step, stalls ? STALL_NS : SLOW_NS, &arena))
			break;
	}
	loop_free(loop);
	arena_free(&arena);
	return (int64_t)step * STEP_NS;
}

TEST(stalls_at_the_same_place_do_not_hold_up_the_search)
{
	for (size_t stall_count = 0; stall_count <= 4; stall_count++)
		assert_in_range(time_to_conclude_ns(20, stall_count), 0, SOON_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stalls_at_the_same_place_do_not_hold_up_the_search),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
