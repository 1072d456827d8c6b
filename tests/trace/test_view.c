#include "support/unit.h"

#include "sketch.h"

static bool is_not_hidden(void *context, const struct span *span, const struct attribute *attribute)
{
	(void)context;
	const struct symbol *name = attribute ? attribute->key : span->name;
	return !slice_starts_with(symbol_slice(name), "hidden");
}

TEST(the_children_of_a_hidden_span_move_up_and_stay_unawaited)
{
	struct sketch sketch = { 0 };
	struct trace *trace = sketch_trace(
		&sketch, "r 0-99, hidden=1, shown=2; r>hidden1 1-9, client; hidden1>x 2-8, server;"
			 "r>hidden2 10-19, async; hidden2>y 11-18; y>z 12-17; lost>orphan 0-1");
	find_span(trace, "hidden1")->probe_cost_ns = 3;
	find_span(trace, "hidden2")->probe_cost_ns = 4;
	struct trace view = trace_view(trace, is_not_hidden, NULL, &sketch.set.arena);

	check_forest("the view", &view, "r(x y(z))");
	check_forest("the original", trace, "r(hidden1(x) hidden2(y(z))) orphan?");
	assert_int_equal(find_span(&view, "x")->flags, 0);
	assert_int_equal(find_span(&view, "y")->flags, SPAN_ASYNC);
	assert_int_equal(find_span(&view, "z")->flags, 0);
	assert_int_equal(view.spans[0].probe_cost_ns, 3);
	assert_int_equal(view.spans[0].attributes.count, 1);
	assert_ptr_equal(view.spans[0].attributes.items[0].key, SYMBOL("shown"));
	sketch_free(&sketch);
}

TEST(a_clone_outlives_the_original_with_its_nested_values)
{
	struct sketch sketch = { 0 };
	struct trace *trace = sketch_trace(&sketch, "r 0-9; r>x 1-2, user=ann");
	struct attribute members[] = {
		attribute_string(&sketch.set.arena, NULL, slice_of("eight by")),
		attribute_int(NULL, 42),
	};
	struct attribute list = { .type = VALUE_ARRAY, .length = 2, .members = members };
	trace->spans[0].attributes = (struct attributes){ &list, 1 };
	struct trace *clone = trace_clone(trace);
	memset(members, 0, sizeof(members));
	sketch_free(&sketch);

	struct buffer text = { 0 };
	attribute_format(clone->spans[0].attributes.items, &text);
	assert_string_equal(text.data, "[eight by, 42]");
	assert_string_equal(find_span(clone, "x")->attributes.items[0].text, "ann");
	check_forest("the clone", clone, "r(x)");
	buffer_free(&text);
	free(clone);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_children_of_a_hidden_span_move_up_and_stay_unawaited),
		cmocka_unit_test(a_clone_outlives_the_original_with_its_nested_values),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
