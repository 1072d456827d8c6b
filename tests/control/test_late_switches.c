/* A plane whose switches take effect late, as where a process cannot be stopped for now. */
#include "base/clock.h"
#include "control/fixture.h"
#include "control/loop.h"
#include "control/replay.h"
#include "support/unit.h"

#define REQUESTS 4000
#define LAG_STEPS 10

/* In every fifth request, b takes twenty times as long. */
static struct trace request_number(size_t number, struct arena *arena)
{
	struct trace request = fixture_trace("a(b)", arena);
	struct span *a = &request.spans[0], *b = &request.spans[1];
	a->trace.low = b->trace.low = number + 1;
	a->start_ns = (int64_t)(number + 1) * 50 * NS_PER_MS;
	b->start_ns = a->start_ns + NS_PER_US;
	b->end_ns = b->start_ns + (number % 5 ? 1 : 20) * NS_PER_MS;
	a->end_ns = b->end_ns + NS_PER_US;
	return request;
}

static void drive_with_lag(struct loop *loop, struct plane *plane)
{
	switch_list pending = { 0 };
	size_t waited = 0;
	for (struct observation seen = { 0 }; !seen.last;) {
		assert_int_equal(plane->observe(plane, &seen, &(struct error){ 0 }), 0);
		if (pending.count)
			seen.switched_ns = seen.now_ns + 1;
		struct decisions decisions = loop_step(loop, &seen);
		for (size_t i = 0; i < decisions.switch_count; i++)
			vec_push(&pending, decisions.switches[i]);
		if (pending.count && ++waited == LAG_STEPS) {
			plane->apply(plane, pending.items, pending.count);
			pending.count = waited = 0;
		}
	}
	vec_free(&pending);
}

TEST(a_survey_waits_for_its_points)
{
	struct arena arena = { 0 };
	struct trace *requests = ARENA_NEW(&arena, struct trace, REQUESTS);
	for (size_t i = 0; i < REQUESTS; i++)
		requests[i] = request_number(i, &arena);
	struct config config = config_default();
	struct loop *loop = loop_new(
		(struct loop_options){ &config, strategy_at(0), .budget = BUDGET_DEFAULT });
	struct replay *replay = replay_new(requests, REQUESTS);

	drive_with_lag(loop, replay_as_plane(replay));
	struct report report = { 0 };
	loop_report(loop, &report);
	assert_int_equal(report.findings.count, 1);
	assert_string_equal(report.findings.items[0].blamed.name->text, "b");

	report_free(&report);
	replay_free(replay);
	loop_free(loop);
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_survey_waits_for_its_points),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
