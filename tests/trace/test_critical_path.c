#include "support/unit.h"

#include "base/map.h"
#include "sketch.h"
#include "trace/critical_path.h"

#define RANDOM_SPANS_MAX 40

/* `want` lists each segment of the branch as the span's name and the duration. */
static void check_branch(const char *row, const struct critical_path *path,
                         const struct trace *trace, uint32_t branch, const char *want)
{
	struct buffer got = { 0 };
	vec_for_each(segment, &path->segments) {
		if (segment->branch == branch)
			buffer_printf(&got, "%s%s:%d", got.length ? " " : "",
			              trace->spans[segment->span].name->text,
			              (int)segment->duration_ns);
	}
	check_text(row, buffer_slice(&got).data, want);
	buffer_free(&got);
}

static const struct {
	const char *name, *spans, *want;
} cases[] = {
	{ "a leaf keeps all its time", "r 0-100", "r:100" },
	{ "calls in turn are all on it", "r 0-100; r>x 10-30; r>y 35-90",
	  "r:10 x:20 r:5 y:55 r:10" },
	{ "calls may touch", "r 0-100; r>x 0-40; r>y 40-100", "r:0 x:40 r:0 y:60 r:0" },
	{ "of a fan-out, the last to finish", "r 0-100; r>x 10-80; r>y 20-90", "r:20 y:70 r:10" },
	{ "of a tie, the first to start", "r 0-100; r>x 10-90; r>y 20-90", "r:10 x:80 r:10" },
	{ "a call before a fan-out", "r 0-100; r>w 5-15; r>x 20-60; r>y 20-90",
	  "r:5 w:10 r:5 y:70 r:10" },
	{ "overruns are clipped from the top down", "r 1-30; r>x 15-35; x>y 20-40",
	  "r:14 x:5 y:10 x:0 r:0" },
	{ "an early start is clipped", "r 10-100; r>x 0-40", "r:0 x:30 r:60" },
	{ "a child outside its parent", "r 10-20; r>x 0-10; r>y 20-25", "r:10" },
	{ "a child beyond its clipped parent", "r 0-30; r>x 10-50; x>y 35-45", "r:10 x:20 r:0" },
	{ "async work hides nothing", "r 0-100; r>x 10-50; r>y 5-95, async; y>z 6-94",
	  "r:10 x:40 r:50" },
	{ "nor does a consumer", "r 0-100; r>x 10-50, consumer", "r:100" },
	{ "an untimed child", "r 0-100; r>x 0-0, untimed", "r:100" },
	{ "an orphan", "r 0-100; lost>x 10-50", "r:100" },
	{ "an instant divides own time", "r 0-100; r>i 30-30", "r:30 i:0 r:70" },
	{ "an instant at a call's end", "r 0-100; r>x 10-30; r>i 30-30", "r:10 x:20 r:0 i:0 r:70" },
	{ "an instant at a call's start", "r 0-100; r>x 10-30; r>i 10-10",
	  "r:10 i:0 r:0 x:20 r:70" },
	{ "a root that ends before it starts", "r 50-40; r>x 60-70", "r:0" },
};

TEST(the_path_follows_what_finished_last)
{
	struct critical_path path = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		const struct trace *trace = sketch_trace(&sketch, cases[i].spans);
		critical_path_find(&path, trace, 0);
		check_branch(cases[i].name, &path, trace, 0, cases[i].want);
		sketch_free(&sketch);
	}
	critical_path_free(&path);
}

TEST(a_segment_names_the_children_that_bound_it)
{
	struct sketch sketch = { 0 };
	struct critical_path path = { 0 };
	critical_path_find(&path, sketch_trace(&sketch, "r 0-100; r>x 10-30; r>y 40-90"), 0);
	const uint32_t points[] = { SPAN_NONE, 1, 2, SPAN_NONE };
	assert_int_equal(path.segments.count, 5);
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(path.segments.items[2 * i].after, points[i]);
		assert_int_equal(path.segments.items[2 * i].before, points[i + 1]);
	}
	critical_path_free(&path);
	sketch_free(&sketch);
}

TEST(a_branch_that_finished_early_has_a_path_of_its_own)
{
	struct sketch sketch = { 0 };
	struct critical_path path = { 0 };
	const struct trace *trace = sketch_trace(
		&sketch, "r 0-100; r>x 10-90; r>y 10-60; y>p 20-50; y>q 20-35; r>z 10-70, async");
	critical_path_find(&path, trace, 0);
	critical_path_add_side_branches(&path, trace);
	check_branch("the critical path", &path, trace, 0, "r:10 x:80 r:10");
	check_branch("its side branch", &path, trace, 1, "y:10 p:30 y:10");
	check_branch("and that one's", &path, trace, 2, "q:15");
	check_branch("none for async work", &path, trace, 3, "");
	critical_path_free(&path);
	sketch_free(&sketch);
}

static int draw_below(uint64_t *seed, int limit)
{
	return (int)(hash_pair(++*seed, 0) % limit);
}

/* Coarse times make ties and instants common. One parent in four is any span at all, which makes
 * cycles and orphans; and some spans end before they start. */
static void add_random_trace(struct sketch *sketch, uint64_t *seed)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "s0 5-%d", 5 + draw_below(seed, 40));
	int count = draw_below(seed, RANDOM_SPANS_MAX);
	for (int i = 1; i <= count; i++) {
		int parent = draw_below(seed, draw_below(seed, 4) ? i : RANDOM_SPANS_MAX);
		int start = 2 + draw_below(seed, 30);
		int end = start - 2 + draw_below(seed, 25);
		buffer_printf(&text, "; s%d>s%d %d-%d%s", parent, i, start, end,
		              draw_below(seed, 10) ? "" : ", async");
	}
	sketch_add(sketch, "%s", text.data);
	buffer_free(&text);
}

static void check_awaited(const struct segment *segment, const struct trace *trace, uint32_t root)
{
	assert_in_range(segment->span, root, root + trace->spans[root].descendants);
	for (uint32_t at = segment->span; at != root; at = trace->spans[at].parent) {
		const struct span *span = &trace->spans[at];
		CHECK(!(span->flags & SPAN_ASYNC), trace_text(trace).text);
		CHECK(segment->start_ns >= span->start_ns, trace_text(trace).text);
		CHECK(segment->start_ns + segment->duration_ns <= span->end_ns,
		      trace_text(trace).text);
	}
}

static void check_tiling(struct critical_path *path, const struct trace *trace, uint32_t root)
{
	critical_path_find(path, trace, root);
	int64_t reached_ns = trace->spans[root].start_ns;
	vec_for_each(segment, &path->segments) {
		CHECK(segment->start_ns == reached_ns, trace_text(trace).text);
		CHECK(segment->duration_ns >= 0, trace_text(trace).text);
		check_awaited(segment, trace, root);
		reached_ns += segment->duration_ns;
	}
	CHECK(reached_ns == trace->spans[root].end_ns, trace_text(trace).text);
}

TEST(segments_add_up_to_the_duration_of_any_root_in_any_trace)
{
	uint64_t seed = 1;
	struct sketch sketch = { 0 };
	for (int i = 0; i < 2000; i++)
		add_random_trace(&sketch, &seed);
	sketch_assemble(&sketch);
	assert_int_equal(sketch.set.traces.count, 2000);

	struct critical_path path = { 0 };
	vec_for_each(trace, &sketch.set.traces) {
		for (uint32_t root = 0; root < trace->span_count; root++)
			check_tiling(&path, trace, root);
	}
	critical_path_free(&path);
	sketch_free(&sketch);
}

TEST(depth_does_not_use_up_the_stack)
{
	const int depth = 200000;
	struct buffer text = { 0 };
	buffer_printf(&text, "s0 0-%d", 2 * depth);
	for (int i = 1; i < depth; i++)
		buffer_printf(&text, ";s%d>s%d %d-%d", i - 1, i, i, 2 * depth - i);

	struct sketch sketch = { 0 };
	struct critical_path path = { 0 };
	critical_path_find(&path, sketch_trace(&sketch, text.data), 0);
	assert_int_equal(path.segments.count, 2 * depth - 1);
	critical_path_free(&path);
	sketch_free(&sketch);
	buffer_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_path_follows_what_finished_last),
		cmocka_unit_test(a_segment_names_the_children_that_bound_it),
		cmocka_unit_test(a_branch_that_finished_early_has_a_path_of_its_own),
		cmocka_unit_test(segments_add_up_to_the_duration_of_any_root_in_any_trace),
		cmocka_unit_test(depth_does_not_use_up_the_stack),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
