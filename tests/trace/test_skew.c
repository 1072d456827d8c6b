#include "support/unit.h"

#include "sketch.h"
#include "trace/skew.h"

#define CALLER "x 1000-1100, client, host=near;"

/* A call that does not fit is centred in its caller, as if both ways took equally long. */
static const struct {
	const char *name, *spans;
	int64_t want_shift_of_y_ns;
} cases[] = {
	{ "a slow clock", CALLER "x>y 520-580, server, host=far", 500 },
	{ "a fast clock", CALLER "x>y 1520-1580, server, host=far", -500 },
	{ "a call that fits, however lopsided", CALLER "x>y 1002-1010, server, host=far", 0 },
	{ "one host", CALLER "x>y 520-580, server, host=near, service=db", 0 },
	{ "services stand for hosts", "x 1000-1100, client; x>y 520-580, server, service=db", 500 },
	{ "no host and one service", "x 1000-1100, client; x>y 520-580, server", 0 },
	{ "work that follows later", CALLER "x>y 1520-1580, async, host=far", 0 },
	{ "a consumer", CALLER "x>y 1520-1580, consumer, host=far", 0 },
	{ "one late child without kinds", "x 1000-1100; x>y 1520-1580, host=far", 0 },
	{ "an early child without kinds", "x 1000-1100; x>y 520-580, host=far", 500 },
	{ "a caller that gave up", "x 1000-1100, client, error; x>y 1080-1140, server, host=far",
	  0 },
	{ "a callee that runs on", CALLER "x>y 1010-1900, server, host=far", 0 },
	{ "and cannot start before its call", CALLER "x>y 900-1900, server, host=far", 100 },
	{ "a child moves with its parent",
	  CALLER "x>s 520-580, server, host=far; s>y 530-900, async, host=far", 500 },
	{ "and with the parent of an untimed parent",
	  CALLER "x>s 520-580, server, host=far; s>u 0-0, untimed, host=far; u>y 530-540, host=far",
	  500 },
	{ "an untimed span stays so",
	  CALLER "x>s 520-580, server, host=far; s>y 0-0, untimed, host=far", 0 },
	{ "offsets add up along a chain",
	  CALLER "x>s 520-580, server, host=far; s>t 530-570, client, host=far;"
	         "t>y 240-260, server, host=third",
	  800 },
	{ "a message back to the first host",
	  CALLER "x>s 520-580, server, host=far; s>y 1200-1300, consumer, host=near", 0 },
};

TEST(only_a_synchronous_call_between_clocks_is_evidence)
{
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		struct skew skew = { 0 };
		struct trace *trace = sketch_trace(&sketch, cases[i].spans);
		const struct span *span = find_span(trace, "y");
		struct span raw = *span;
		skew_correct(trace, 1, &skew);

		CHECK(span->shift_ns == cases[i].want_shift_of_y_ns, cases[i].name);
		CHECK(span->start_ns - span->shift_ns == raw.start_ns, cases[i].name);
		CHECK(span->end_ns - span->shift_ns == raw.end_ns, cases[i].name);
		CHECK(trace->spans[0].shift_ns == 0, cases[i].name);
		skew_free(&skew);
		sketch_free(&sketch);
	}
}

/* The far clock is 500 ahead, and the network takes 10 each way unless a call queues. */
TEST(the_tightest_calls_set_the_offset_so_that_queueing_stays_visible)
{
	struct sketch sketch = { 0 };
	struct skew skew = { 0 };
	sketch_add(&sketch, CALLER "x>y 1510-1590, server, host=far");
	sketch_add(&sketch, "x 2000-3000, client, host=near; x>y 3410-3490, server, host=far");
	sketch_add(&sketch, "x 4000-4010, producer, host=near; x>y 4700-4800, consumer, host=far");
	struct trace *traces = sketch_assemble(&sketch);
	skew_correct(traces, 3, &skew);

	assert_int_equal(find_span(&traces[1], "y")->start_ns, 2910);
	assert_int_equal(find_span(&traces[2], "y")->start_ns, 4200);
	assert_int_equal(skew.shifted_spans, 3);
	assert_int_equal(skew.largest_shift_ns, 500);
	assert_int_equal(skew.offsets.count, 1);
	assert_string_equal(skew.offsets.items[0].callee->text, "far");
	assert_int_equal(skew.offsets.items[0].offset_ns, -500);
	assert_int_equal(skew.offsets.items[0].call_count, 2);
	skew_free(&skew);
	sketch_free(&sketch);
}

TEST(one_stray_call_is_moved_without_moving_the_rest)
{
	struct sketch sketch = { 0 };
	struct skew skew = { 0 };
	for (int i = 0; i < 100; i++)
		sketch_add(&sketch, CALLER "x>y 1010-1090, server, host=far");
	sketch_add(&sketch, "x 2000-2100, client, host=near; x>y 1710-1790, server, host=far");
	struct trace *traces = sketch_assemble(&sketch);
	skew_correct(traces, 101, &skew);

	assert_int_equal(skew.offsets.count, 0);
	assert_int_equal(skew.shifted_spans, 1);
	assert_int_equal(find_span(&traces[100], "y")->shift_ns, 300);
	skew_free(&skew);
	sketch_free(&sketch);
}

TEST(late_children_without_kinds_are_calls_if_the_parent_keeps_step)
{
	static const struct {
		int parent_growth;
		int64_t want_shift_ns;
	} parents[] = { { 2, -500 }, { 0, 0 } };
	for (size_t i = 0; i < ARRAY_LEN(parents); i++) {
		struct sketch sketch = { 0 };
		struct skew skew = { 0 };
		for (int n = 0; n < 20; n++)
			sketch_add(&sketch, "x 0-%d; x>y 520-%d, host=far",
			           100 + parents[i].parent_growth * n, 580 + 2 * n);
		struct trace *traces = sketch_assemble(&sketch);
		skew_correct(traces, 20, &skew);
		assert_int_equal(find_span(traces, "y")->shift_ns, parents[i].want_shift_ns);
		skew_free(&skew);
		sketch_free(&sketch);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_synchronous_call_between_clocks_is_evidence),
		cmocka_unit_test(the_tightest_calls_set_the_offset_so_that_queueing_stays_visible),
		cmocka_unit_test(one_stray_call_is_moved_without_moving_the_rest),
		cmocka_unit_test(late_children_without_kinds_are_calls_if_the_parent_keeps_step),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
