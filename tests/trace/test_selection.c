#include "support/unit.h"

#include "sketch.h"
#include "trace/selection.h"

TEST(each_outermost_match_is_a_request_of_its_own)
{
	struct sketch sketch = { 0 };
	sketch_add(&sketch, "r 0-99; r>x 10-40, name=/u/1; x>y 20-30, name=/u/2; y>z 21-22;"
	                    "r>w 50-60, name=/u/3");
	sketch_add(&sketch, "r 0-99");
	struct selector selector = { .service = "w*", .operation = "/u/{id}", .sample_rate = 0.25 };
	struct selection selection = { 0 };
	selection_make(&selection, &selector, sketch_assemble(&sketch), 2);

	assert_int_equal(selection.requests.count, 2);
	check_forest("first", &selection.requests.items[0], "/u/1(/u/2(z))");
	check_forest("second", &selection.requests.items[1], "/u/3");
	CHECK_NEAR(selection.requests.items[0].weight, 4, 0);
	assert_int_equal(selection.without_root, 1);
	selection_free(&selection);
	sketch_free(&sketch);
}

TEST(those_left_out_are_counted_by_reason)
{
	struct sketch sketch = { 0 };
	sketch_add(&sketch, "early 9-15");
	sketch_add(&sketch, "kept 10-99");
	sketch_add(&sketch, "failed 15-16, error");
	sketch_add(&sketch, "late 20-21");

	struct condition condition;
	struct error err;
	assert_int_equal(condition_parse(slice_of("error=false"), &condition, &err), 0);
	struct selector selector = {
		.conditions = { .items = &condition, .count = 1 },
		.since_ns = 10,
		.until_ns = 20,
	};
	struct selection selection = { 0 };
	selection_make(&selection, &selector, sketch_assemble(&sketch), 4);

	assert_int_equal(selection.requests.count, 1);
	check_forest("the one left", selection.requests.items, "kept");
	assert_int_equal(selection.outside_time, 2);
	assert_int_equal(selection.failing_condition, 1);
	selection_free(&selection);
	sketch_free(&sketch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_outermost_match_is_a_request_of_its_own),
		cmocka_unit_test(those_left_out_are_counted_by_reason),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
