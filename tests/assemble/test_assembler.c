/* Times are given in milliseconds from the start. A span's id is the letter that names it. */
#include "assemble/assembler.h"
#include "assemble/entries.h"
#include "outline.h"
#include "support/unit.h"

#define START_NS (1000 * NS_PER_S)
#define ROUND_MS 25
#define SPAN_COST_NS 40
#define REQUESTS_MAX 3
#define REQUEST_EVENTS_MAX 16
#define NO_PARENT 0
#define FOREIGN_PARENT 1

static struct fixture {
	struct assembler *assembler;
	struct trace_set set;
	struct trace_id trace; /* of the events that follow */
	int64_t now_ms, loss_ns, settled_ns;
} the;

static int64_t at(int64_t ms)
{
	return START_NS + ms * NS_PER_MS;
}

static int64_t last_loss_ns(void *context __attribute__((unused)), struct trace_id trace)
{
	return trace.low == 1 ? the.loss_ns : 0;
}

static int set_up(void **state __attribute__((unused)))
{
	the = (struct fixture){ .trace.low = 1 };
	the.assembler = assembler_new(&(struct assembler_options){
		.max_requests = REQUESTS_MAX,
		.max_request_bytes = REQUEST_EVENTS_MAX * sizeof(struct event),
		.max_bytes = 1 << 20,
		.span_cost_ns = SPAN_COST_NS,
		.last_loss_ns = last_loss_ns,
	});
	return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
	assembler_free(the.assembler);
	trace_set_free(&the.set);
	return 0;
}

static void add(struct event event)
{
	assembler_add(the.assembler, the.trace, &event);
}

static struct event begin_event(char span, char parent, int64_t ms)
{
	return (struct event){
		.type = EVENT_BEGIN,
		.is_entry = parent == NO_PARENT || parent == FOREIGN_PARENT,
		.span = span,
		.parent = parent,
		.time_ns = at(ms),
		.name = symbol_intern((struct slice){ &span, 1 }),
		.resource = resource_intern(SYMBOL("shop"), (struct attributes){ 0 }),
	};
}

static void begin(char span, char parent, int64_t ms)
{
	add(begin_event(span, parent, ms));
}

static void end(char span, int64_t ms)
{
	add((struct event){ .type = EVENT_END, .span = span, .time_ns = at(ms) });
}

static void whole(char span, char parent, int64_t start_ms, int64_t end_ms)
{
	begin(span, parent, start_ms);
	end(span, end_ms);
}

static void set_rows(char span, int64_t rows)
{
	add((struct event){
		.type = EVENT_VALUE, .span = span, .value = attribute_int(SYMBOL("rows"), rows) });
}

/* Runs rounds until that time, and checks what they hand over. */
#define EXPECT_BY(ms, wanted) assert_string_equal(handed_over_by(ms), wanted)

static const char *handed_over_by(int64_t ms)
{
	for (; the.now_ms <= ms; the.now_ms += ROUND_MS)
		assembler_end_round(the.assembler, at(the.now_ms));
	trace_set_free(&the.set);
	the.settled_ns = assembler_take(the.assembler, &the.set);
	entries_assemble(&the.set);
	return outline(the.set.traces.items, the.set.traces.count);
}

TEST(events_in_any_order_make_one_trace_once)
{
	set_rows('b', 1);
	end('a', 9);
	end('b', 5);
	set_rows('b', 3);
	whole('c', 'a', 6, 7);
	begin('b', 'a', 2);
	begin('a', NO_PARENT, 1);
	EXPECT_BY(100, "a(b[rows=3] c)");
	assert_int_equal(the.set.traces.items[0].spans[1].start_ns, at(2));
	assert_int_equal(the.set.traces.items[0].spans[1].end_ns, at(5));
	EXPECT_BY(1000, "");
}

TEST(a_span_shares_its_cost_with_its_parent)
{
	whole('a', NO_PARENT, 1, 9);
	whole('b', 'a', 2, 3);
	EXPECT_BY(100, "a(b)");
	assert_int_equal(the.set.traces.items[0].spans[0].probe_cost_ns, SPAN_COST_NS);
	assert_int_equal(the.set.traces.items[0].spans[1].probe_cost_ns, SPAN_COST_NS / 2);
}

TEST(an_open_request_holds_back_the_settled_time)
{
	begin('a', NO_PARENT, 1);
	EXPECT_BY(1000, "");
	assert_int_equal(the.settled_ns, at(1));
	end('a', 1000);
	EXPECT_BY(1100, "a");
	assert_in_range(the.settled_ns, at(1000), at(1100));
}

TEST(a_request_that_hangs_is_given_up_and_later_handed_over)
{
	begin('a', NO_PARENT, 1);
	EXPECT_BY(6000, "");
	assert_in_range(the.settled_ns, at(5000), at(6000));
	EXPECT_BY(ASSEMBLER_LIFETIME_NS / NS_PER_MS + 100, "a?");
}

TEST(slow_requests_are_waited_for_once_one_has_been_answered)
{
	begin('a', NO_PARENT, 1);
	EXPECT_BY(20000, "");
	end('a', 20000);
	the.trace.low++;
	begin('b', NO_PARENT, 20001);
	EXPECT_BY(50000, "a");
	assert_int_equal(the.settled_ns, at(20001));
}

TEST(detached_work_keeps_its_request_open)
{
	whole('a', NO_PARENT, 1, 3);
	add((struct event){ .type = EVENT_DETACH, .time_ns = at(2) });
	EXPECT_BY(1000, "");
	whole('b', 'a', 1000, 1001);
	add((struct event){ .type = EVENT_RESUME, .time_ns = at(1002) });
	EXPECT_BY(1100, "a(b)");
}

TEST(work_long_after_the_answer_is_left_out_and_counted)
{
	whole('a', NO_PARENT, 1, 3);
	begin('b', 'a', 2);
	EXPECT_BY(2100, "a(b?)");
	end('b', 2100);
	EXPECT_BY(2300, "");
	assert_int_equal(assembler_losses(the.assembler).late, 1);
}

TEST(a_consumer_that_comes_after_its_sender_is_a_request_of_its_own)
{
	whole('a', NO_PARENT, 1, 3);
	EXPECT_BY(500, "a");
	struct event consumer = begin_event('b', 'a', 501);
	consumer.kind = SPAN_KIND_CONSUMER;
	add(consumer);
	EXPECT_BY(1000, "");
	whole('c', 'b', 600, 700);
	end('b', 1000);
	EXPECT_BY(1100, "b(c)");
}

TEST(each_entry_of_a_foreign_request_is_a_trace)
{
	whole('a', FOREIGN_PARENT, 1, 3);
	whole('b', FOREIGN_PARENT, 4, 9);
	whole('c', 'b', 5, 6);
	EXPECT_BY(100, "a; b(c)");
	vec_for_each(trace, &the.set.traces)
		assert_false(trace->spans[0].flags & SPAN_ORPHAN);
}

TEST(only_the_spans_of_a_process_that_ended_are_closed)
{
	begin('a', NO_PARENT, 1);
	struct event remote = begin_event('b', 'a', 2);
	remote.process = 1;
	add(remote);
	assembler_end_processes(the.assembler, (int64_t[]){ 0, at(3) });
	end('a', 4);
	EXPECT_BY(100, "a(b?)");
	assert_int_equal(the.set.traces.items[0].spans[1].end_ns, at(3));
}

TEST(a_request_that_lost_an_event_is_set_aside)
{
	begin('a', NO_PARENT, 1);
	the.loss_ns = at(2);
	the.trace.low++;
	whole('b', NO_PARENT, 1, 3);
	EXPECT_BY(100, "b");
	assert_int_equal(assembler_losses(the.assembler).damaged, 1);
}

TEST(a_request_with_too_many_events_is_set_aside)
{
	whole('a', NO_PARENT, 1, 3);
	for (int i = 0; i < REQUEST_EVENTS_MAX; i++)
		set_rows('a', i);
	EXPECT_BY(100, "");
	assert_int_equal(assembler_losses(the.assembler).cut, 1);
}

TEST(requests_beyond_the_limit_are_counted_until_there_is_room)
{
	for (int i = 0; i < REQUESTS_MAX + 2; i++, the.trace.low++)
		whole('a', NO_PARENT, 1, 3);
	EXPECT_BY(100, "a; a; a");
	assert_int_equal(assembler_losses(the.assembler).cut, 2);
	whole('b', NO_PARENT, 101, 103);
	EXPECT_BY(200, "b");
}

static void whole_of_kind(enum span_kind kind, char span, char parent, int64_t start_ms,
                          int64_t end_ms)
{
	struct event event = begin_event(span, parent, start_ms);
	event.kind = kind;
	add(event);
	end(span, end_ms);
}

TEST(a_callee_lies_beneath_the_function_that_waited_for_it)
{
	whole('a', NO_PARENT, 1, 30);
	whole_of_kind(SPAN_KIND_CLIENT, 'c', 'a', 2, 29);
	whole('x', 'c', 3, 28);
	whole('s', 'x', 4, 6);
	whole('r', 'x', 7, 27);
	whole_of_kind(SPAN_KIND_SERVER, 'z', 'c', 5, 26);
	EXPECT_BY(100, "a(c(x(s r(z))))");
}

#define WITH_ASSEMBLER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_ASSEMBLER(events_in_any_order_make_one_trace_once),
		WITH_ASSEMBLER(a_span_shares_its_cost_with_its_parent),
		WITH_ASSEMBLER(a_callee_lies_beneath_the_function_that_waited_for_it),
		WITH_ASSEMBLER(an_open_request_holds_back_the_settled_time),
		WITH_ASSEMBLER(a_request_that_hangs_is_given_up_and_later_handed_over),
		WITH_ASSEMBLER(slow_requests_are_waited_for_once_one_has_been_answered),
		WITH_ASSEMBLER(detached_work_keeps_its_request_open),
		WITH_ASSEMBLER(work_long_after_the_answer_is_left_out_and_counted),
		WITH_ASSEMBLER(a_consumer_that_comes_after_its_sender_is_a_request_of_its_own),
		WITH_ASSEMBLER(each_entry_of_a_foreign_request_is_a_trace),
		WITH_ASSEMBLER(only_the_spans_of_a_process_that_ended_are_closed),
		WITH_ASSEMBLER(a_request_that_lost_an_event_is_set_aside),
		WITH_ASSEMBLER(a_request_with_too_many_events_is_set_aside),
		WITH_ASSEMBLER(requests_beyond_the_limit_are_counted_until_there_is_room),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
