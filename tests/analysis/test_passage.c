/* A request's time at a place, where only its threads' own metrics tell how that passed. */
#include "analysis/waits/passage.h"
#include "base/units.h"
#include "support/unit.h"

/* The span took 10 ms, of which a call that has no metrics of its own took 8. */
TEST(metrics_that_cover_a_call_too_make_no_more_than_the_whole)
{
	struct attribute metrics[] = {
		attribute_int(metric_key(METRIC_CPU_US), 7500),
		attribute_int(metric_key(METRIC_RUNQUEUE_US), 2500),
	};
	struct span spans[] = {
		{ .end_ns = 10 * NS_PER_MS, .attributes = { metrics, 2 }, .descendants = 1 },
		{ .end_ns = 8 * NS_PER_MS },
	};
	struct trace trace = { .spans = spans, .span_count = ARRAY_LEN(spans) };
	struct piece own = { .segment = { 8 * NS_PER_MS, 2 * NS_PER_MS, .after = 1,
		                          .before = SPAN_NONE } };
	struct request request = {
		.trace = &trace, .pieces = &own, .piece_count = 1, .critical_count = 1
	};
	struct edge_table table = { .edges = { .items = &(struct edge){ 0 }, .count = 1 } };

	struct passage passage = { 0 };
	passage_measure(&passage, &table, &request, (struct locus){ .context = INDEX_NONE });
	assert_true(passage.is_known && passage.is_from_metrics);
	CHECK_NEAR(passage.wait_ns[WAIT_CPU] / passage.total_ns, 0.75, 1e-9);
	CHECK_NEAR(passage.wait_ns[WAIT_RUNQUEUE] / passage.total_ns, 0.25, 1e-9);
	vec_free(&passage.overlaps);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(metrics_that_cover_a_call_too_make_no_more_than_the_whole),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
