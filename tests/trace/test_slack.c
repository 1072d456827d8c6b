#include "support/unit.h"

#include "sketch.h"
#include "trace/slack.h"

static const char *name_at(const struct trace *trace, uint32_t span)
{
	return span == SPAN_NONE ? "" : trace->spans[span].name->text;
}

/* `want` has AFTER<NAME>BEFORE:SLACK for each span but the root. */
static const struct {
	const char *name, *spans, *want;
} cases[] = {
	{ "calls in turn have none", "r 0-100; r>x 10-30; r>y 35-90", "<x>y:0 x<y>:0" },
	{ "a branch has until the last ends", "r 0-100; r>x 10-60; r>y 20-90", "<x>:30 <y>:0" },
	{ "a later call joins a fan-out", "r 0-100; r>x 0-20; r>y 5-50; r>z 60-90",
	  "<x>z:30 <y>z:0 y<z>:0" },
	{ "a chain shares its slack", "r 0-100; r>w 0-95; r>x 5-20; r>y 30-60",
	  "<w>:0 <x>y:35 x<y>:35" },
	{ "children add their parent's", "r 0-100; r>x 0-90; r>y 5-60; y>p 10-50; y>q 11-35",
	  "<x>:0 <y>:30 <p>:30 <q>:45" },
	{ "an overrun is clipped", "r 0-100; r>x 10-150; r>y 20-70", "<x>:0 <y>:30" },
	{ "an instant gives none away", "r 0-100; r>x 10-30; r>i 50-50", "<x>i:0 x<i>:0" },
	{ "async work has an order, and no bound", "r 0-100; r>x 5-95, async; x>p 6-9; x>q 10-20",
	  "<x>:-1 <p>q:-1 p<q>:-1" },
	{ "nothing waits for an orphan", "r 0-100; lost>x 10-50", "<x>:-1" },
};

TEST(slack_is_how_much_later_a_span_could_end)
{
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		const struct trace *trace = sketch_trace(&sketch, cases[i].spans);
		struct span_slack *slacks = slack_find(trace);
		struct buffer got = { 0 };
		for (uint32_t span = 1; span < trace->span_count; span++)
			buffer_printf(&got, "%s%s<%s>%s:%d", got.length ? " " : "",
			              name_at(trace, slacks[span].after), name_at(trace, span),
			              name_at(trace, slacks[span].before),
			              (int)slacks[span].slack_ns);
		check_text(cases[i].name, buffer_slice(&got).data, cases[i].want);
		buffer_free(&got);
		free(slacks);
		sketch_free(&sketch);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slack_is_how_much_later_a_span_could_end),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
