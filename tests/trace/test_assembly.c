#include "support/unit.h"

#include "sketch.h"

struct example {
	const char *name, *spans, *forest;
	const char *warning; /* part of the only one; NULL if there is none */
};

static void check_example(const struct example *example, const char *spans)
{
	struct sketch sketch = { 0 };
	check_forest(example->name, sketch_trace(&sketch, spans), example->forest);
	CHECK(sketch.warnings.texts.count == (example->warning != NULL), example->name);
	if (example->warning)
		CHECK(strstr(sketch.warnings.texts.items[0], example->warning), example->name);
	sketch_free(&sketch);
}

static void check_in_both_orders(const struct example *example)
{
	check_example(example, example->spans);

	struct arena arena = { 0 };
	const char *reversed = "";
	for (struct slice rest = slice_of(example->spans); rest.length;) {
		struct slice span = slice_cut(&rest, ';');
		reversed = arena_printf(&arena, "%.*s;%s", SLICE_ARGS(span), reversed);
	}
	check_example(example, reversed);
	arena_free(&arena);
}

TEST(spans_become_a_forest_with_the_request_first)
{
	static const struct example examples[] = {
		{ "siblings by start", "r>y 5-6; x>z 2-3; r 0-9; r>x 1-4", "r(x(z) y)", NULL },
		{ "then the longer first", "r 0-9; r>x 1-4; r>y 1-8", "r(y x)", NULL },
		{ "several top-level spans", "x 0-4; y 5-9; y>z 6-7", "(request)(x y(z))", NULL },
		{ "an orphan keeps its children", "r 5-9; lost>x 0-99; x>y 1-2", "r x?(y)",
		  "1 span: parent missing" },
		{ "without a root, the longest orphan", "lost>x 0-4; lost>y 1-9", "y? x?",
		  "2 spans: parent missing" },
		{ "its own parent", "r 0-9; x>x 1-2", "r x?", "1 span: its own ancestor" },
		{ "a cycle is cut at its earliest", "y>z 3-7; z>x 1-9; x>y 2-8", "x?(y(z))",
		  "1 span: its own ancestor" },
		{ "but not at what hangs from it", "y>w 0-1; y>x 1-9; x>y 2-8", "x?(y(w))",
		  "1 span: its own ancestor" },
		{ "two cycles", "x>y 2-3; y>x 1-4; p>q 2-8; q>p 1-9", "p?(q) x?(y)",
		  "2 spans: its own ancestor" },
		{ "an untimed span is no request", "x 0-0, untimed; r 5-9", "r x",
		  "1 span: no start time" },
		{ "an end before the start", "r 0-9; r>x 5-4", "r(x)",
		  "1 span: negative duration" },
	};
	for (size_t i = 0; i < ARRAY_LEN(examples); i++)
		check_in_both_orders(&examples[i]);
}

TEST(each_span_counts_once_whatever_its_id)
{
	static const struct example examples[] = {
		{ "an exact repeat", "r 0-9; r>x 1-2; r>x 1-2", "r(x)",
		  "1 span: duplicate of another" },
		{ "sent at its start and end", "r 0-9; r>x 1-1, unfinished; r>x 1-5", "r(x)",
		  "1 span: duplicate of another" },
		{ "a fragment fills gaps", "r 0-9; x 1-5, name=; r>x 0-0, untimed", "r(x)",
		  "1 span: duplicate of another" },
		{ "a true collision", "r 0-9; r>x 1-2; r>x 3-4, name=y", "r(x y)",
		  "1 span: duplicate id" },
		{ "no ids", "r 0-9; r> 1-2, name=x; r> 3-4, name=y", "r(x y)", NULL },
		{ "a server that shares its client's id takes its own children along",
		  "r 0-9; r>x 1-8, client; r>x 3-7, server, service=db, name=y;"
		  "x>scan 4-5, service=db; x>dial 1-2",
		  "r(x(dial y(scan)))", NULL },
		{ "a call that reached two servers",
		  "x 0-9, client; x 1-3, shared, host=one, name=y; x 4-8, shared, host=two, name=z",
		  "x(y z)", NULL },
		{ "a server whose client is lost", "r 0-9; r>x 1-8, shared; x>y 2-3", "r(x(y))",
		  NULL },
	};
	for (size_t i = 0; i < ARRAY_LEN(examples); i++)
		check_in_both_orders(&examples[i]);
}

TEST(the_finished_record_wins_and_keeps_what_only_the_other_said)
{
	struct sketch sketch = { 0 };
	const struct trace *trace = sketch_trace(
		&sketch, "r 1-1, unfinished, error, user=ann, state=open; r 1-9, state=done");
	const struct span *span = find_span(trace, "r");
	assert_int_equal(span->end_ns, 9);
	assert_int_equal(span->flags, 0);
	assert_int_equal(span->status, SPAN_STATUS_ERROR);
	assert_int_equal(span->attributes.count, 2);
	assert_string_equal(attributes_find(span->attributes, SYMBOL("state"))->text, "done");
	assert_string_equal(attributes_find(span->attributes, SYMBOL("user"))->text, "ann");
	sketch_free(&sketch);
}

TEST(a_made_up_root_covers_the_top_level_but_no_orphan)
{
	struct sketch sketch = { 0 };
	const struct span *root = sketch_trace(&sketch, "x 10-20; y 30-90; lost>z 0-99")->spans;
	assert_int_equal(root->flags, SPAN_SYNTHETIC);
	assert_int_equal(root->start_ns, 10);
	assert_int_equal(root->end_ns, 90);
	sketch_free(&sketch);
}

TEST(late_spans_join_their_own_trace_and_no_other)
{
	struct sketch sketch = { 0 };
	sketch_add(&sketch, "r>x 6-7, trace=one; r>y 1-2, trace=two");
	sketch_add(&sketch, "r 5-9, trace=one");
	const struct trace *traces = sketch_assemble(&sketch);
	assert_int_equal(sketch.set.traces.count, 2);
	check_forest("two", &traces[0], "y?");
	check_forest("one", &traces[1], "r(x)");
	assert_int_equal(sketch.warnings.texts.count, 1);
	assert_non_null(strstr(sketch.warnings.texts.items[0], "(first: span y of trace two)"));
	sketch_free(&sketch);
}

TEST(a_shortened_trace_id_is_pointed_out_and_kept_apart)
{
	struct sketch sketch = { 0 };
	sketch_trace(&sketch, "x 0-9, trace=ffffffffffffffff0000000000000abc; y 1-2, trace=abc");
	assert_int_equal(sketch.set.traces.count, 2);
	assert_int_equal(sketch.warnings.texts.count, 1);
	assert_non_null(strstr(sketch.warnings.texts.items[0], "the low half of another"));
	sketch_free(&sketch);
}

TEST(the_number_of_threads_never_shows)
{
	static const char *const thread_counts[] = { "1", "3" };
	const int count = 6000;
	for (size_t i = 0; i < ARRAY_LEN(thread_counts); i++) {
		setenv("PYTHIA_THREADS", thread_counts[i], 1);
		struct sketch sketch = { 0 };
		for (int n = 0; n < count; n++)
			sketch_add(&sketch, "r %d-9999; lost>x 1-2", count - n);
		const struct trace *traces = sketch_assemble(&sketch);
		for (int n = 0; n < count; n++) {
			assert_int_equal(traces[n].spans[0].start_ns, n + 1);
			check_forest(thread_counts[i], &traces[n], "r x?");
		}
		assert_non_null(strstr(sketch.warnings.texts.items[0], "6,000 spans"));
		assert_non_null(strstr(sketch.warnings.texts.items[0], "trace 0000000000000001"));
		sketch_free(&sketch);
	}
	unsetenv("PYTHIA_THREADS");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spans_become_a_forest_with_the_request_first),
		cmocka_unit_test(each_span_counts_once_whatever_its_id),
		cmocka_unit_test(the_finished_record_wins_and_keeps_what_only_the_other_said),
		cmocka_unit_test(a_made_up_root_covers_the_top_level_but_no_orphan),
		cmocka_unit_test(late_spans_join_their_own_trace_and_no_other),
		cmocka_unit_test(a_shortened_trace_id_is_pointed_out_and_kept_apart),
		cmocka_unit_test(the_number_of_threads_never_shows),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
