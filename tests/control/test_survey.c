/* When a survey has seen enough. */
#include "base/units.h"
#include "control/fixture.h"
#include "control/investigation/survey.h"
#include "support/unit.h"

static void survey_requests(struct scene *scene, struct investigation *investigation, int count,
                            int64_t latency_ms)
{
	struct arena arena = { 0 };
	struct trace request = fixture_trace("a(b)", &arena);
	request.spans->end_ns = request.spans->start_ns + latency_ms * NS_PER_MS;
	while (count--)
		survey_add(scene, investigation, &request);
	arena_free(&arena);
}

/* The lead is so early that its last example is hardly slower than the median. */
TEST(only_requests_that_are_really_slow_end_it)
{
	struct scene scene = { .points = fixture_points("ab") };
	struct investigation *investigation = investigation_new(SYMBOL("web a"));
	investigation->search.patience = 100;
	investigation->search.lead = (struct finding){
		.kind = FINDING_VARIANCE,
		.latency.p50_ns = 1 * NS_PER_MS,
		.tail_ns = 100 * NS_PER_MS,
		.examples = { { .latency_ns = 100 * NS_PER_MS }, { .latency_ns = 2 * NS_PER_MS } },
		.example_count = 2,
	};
	survey_requests(&scene, investigation, 20, 2);
	assert_false(survey_is_over(&scene, investigation));
	survey_requests(&scene, investigation, 2, 100);
	assert_true(survey_is_over(&scene, investigation));
	investigation_free(investigation);
	points_free(&scene.points);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_requests_that_are_really_slow_end_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
