#include "support/unit.h"

#include "sketch.h"
#include "trace/detachment.h"

TEST(a_child_is_local_remote_or_not_waited_for)
{
	static const struct {
		const char *name, *spans;
		unsigned want_of_y;
	} cases[] = {
		{ "a function", "x 0-9; x>y 1-8", 0 },
		{ "client and server", "x 0-9, client; x>y 1-8, server", SPAN_REMOTE },
		{ "a client's only child", "x 0-9, client; x>y 1-8, host=far", SPAN_REMOTE },
		{ "a call known by its place", "r 0-9; r>x 1-8; x>y 2-7, service=db", SPAN_REMOTE },
		{ "an entry is no client", "x 0-9; x>y 1-8, service=db", 0 },
		{ "nor is a fan-out", "r 0-9; r>x 1-8; x>y 2-7, service=db; x>z 2-7, service=db",
		  0 },
		{ "a consumer", "x 0-9; x>y 1-8, consumer", SPAN_ASYNC },
		{ "a delivery", "x 0-9, producer; x>y 1-8, service=mail", SPAN_ASYNC },
		{ "a producer's own work", "x 0-9, producer; x>y 1-8", 0 },
		{ "a server that follows", "x 0-9, client; x>y 1-8, server, async", SPAN_ASYNC },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		const struct trace *trace = sketch_trace(&sketch, cases[i].spans);
		CHECK(find_span(trace, "y")->flags == cases[i].want_of_y, cases[i].name);
		sketch_free(&sketch);
	}
}

/* Twenty requests, in `odd_count` of which the child outlives its parent. */
TEST(background_work_is_told_from_a_timeout)
{
	static const struct {
		const char *name, *odd;
		int odd_count, want_detached;
	} cases[] = {
		{ "always left behind", "r 0-100; r>x 10-500", 20, 20 },
		{ "the parent takes as long either way", "r 0-100; r>x 10-500", 8, 20 },
		{ "the parent waited longer, then gave up", "r 0-400; r>x 10-500", 8, 0 },
		{ "the parent failed", "r 0-100, error; r>x 10-500", 20, 0 },
		{ "too rare to tell", "r 0-100; r>x 10-500", 2, 0 },
		{ "closed just after its parent", "r 0-100; r>x 10-101", 20, 0 },
		{ "a declared call", "r 0-100, client; r>x 10-500, server", 20, 0 },
		{ "a quorum leaves only the slowest", "r 0-100; r>x 10-90; r>y 10-500, name=x", 20,
		  20 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		for (int n = 0; n < 20; n++)
			sketch_add(&sketch, "%s",
			           n < cases[i].odd_count ? cases[i].odd : "r 0-100; r>x 10-90");
		detachment_infer(sketch_assemble(&sketch), 20);

		int detached = 0;
		vec_for_each(trace, &sketch.set.traces) {
			for (uint32_t at = 0; at < trace->span_count; at++)
				detached += trace->spans[at].flags ==
				            (SPAN_ASYNC | SPAN_PRESUMED_ASYNC);
		}
		CHECK(detached == cases[i].want_detached, cases[i].name);
		sketch_free(&sketch);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_is_local_remote_or_not_waited_for),
		cmocka_unit_test(background_work_is_told_from_a_timeout),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
