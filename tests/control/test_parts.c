/* The requests of a server behind a slow link, which the loop judges by themselves. */
#include "base/units.h"
#include "control/fixture.h"
#include "control/state.h"
#include "support/unit.h"

#define REQUESTS 20

/* a calls the servers b and c. In every other request, c has not answered when a gives up. */
static struct trace request_number(size_t number, struct arena *arena)
{
	struct trace request = fixture_trace("a(bc)", arena);
	for (uint32_t i = 0; i < request.span_count; i++) {
		struct span *span = &request.spans[i];
		span->trace.low = number + 1;
		span->start_ns = (int64_t)(number + 1) * NS_PER_S + i * NS_PER_MS;
		span->end_ns = span->start_ns + (i ? 1 : 4) * NS_PER_MS;
		span->flags = i ? SPAN_REMOTE : 0;
	}
	request.spans[2].flags |= number % 2 ? SPAN_UNFINISHED : 0;
	return request;
}

TEST(a_call_that_never_ended_is_no_request_of_its_server)
{
	struct arena arena = { 0 };
	struct trace requests[REQUESTS];
	for (size_t i = 0; i < REQUESTS; i++)
		requests[i] = request_number(i, &arena);
	struct config config = config_default();
	struct loop *loop = loop_new(
		(struct loop_options){ &config, strategy_at(0), .budget = BUDGET_DEFAULT });
	for (const char *server = "bc"; *server; server++) {
		struct frame callee = fixture_frame(*server);
		map_set(&loop->by_callee, callee.service->hash, callee.name->hash, 0);
	}

	int64_t end_ns = (REQUESTS + 1) * NS_PER_S;
	struct observation observation = {
		.traces = requests,
		.trace_count = REQUESTS,
		.now_ns = end_ns,
		.settled_ns = end_ns,
	};
	loop_step(loop, &observation);
	struct report report = { 0 };
	loop_report(loop, &report);

	assert_int_equal(loop->scene.investigations.count, 3);
	assert_int_equal(loop->scene.investigations.items[1]->request_count, REQUESTS);
	assert_int_equal(loop->scene.investigations.items[2]->request_count, REQUESTS / 2);
	report_free(&report);
	loop_free(loop);
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_that_never_ended_is_no_request_of_its_server),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
