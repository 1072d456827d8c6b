/* Parts of a request, from several hosts, become one trace. */
#include "assemble/entries.h"
#include "fleet/hub/joiner.h"
#include "support/unit.h"

#define MS INT64_C(1000000)
#define FOR_EVER (1000000 * MS)

/* A request to one service, which perhaps calls on. Its spans' ids are its trace's, and one more.
 */
struct stay {
	const char *service;
	uint64_t trace, parent;
	int64_t start_ms, end_ms;
	int64_t answers, calls; /* exchanges, or 0 */
};

static struct span span_of(struct stay stay, int64_t exchange, struct arena *arena)
{
	struct attribute mark = attribute_int(EXCHANGE_KEY, exchange);
	return (struct span){
		.trace = { 1, stay.trace },
		.start_ns = stay.start_ms * MS,
		.end_ns = stay.end_ms * MS,
		.resource = resource_intern(symbol_of(stay.service), (struct attributes){ 0 }),
		.attributes = { arena_duplicate(arena, &mark, 1, sizeof(mark)), exchange != 0 },
	};
}

static void deliver(struct joiner *joiner, struct stay stay)
{
	struct span_batch batch = { 0 };
	struct span root = span_of(stay, stay.answers, &batch.arena);
	root.id = stay.trace + (stay.parent ? 5 : 0);
	root.parent_id = stay.parent;
	root.name = SYMBOL("GET");
	root.kind = SPAN_KIND_SERVER;
	vec_push(&batch.spans, root);
	if (stay.calls) {
		struct span call = span_of(stay, stay.calls, &batch.arena);
		call.id = root.id + 1;
		call.parent_id = root.id;
		call.name = SYMBOL("call 10.0.0.9:80");
		call.kind = SPAN_KIND_CLIENT;
		vec_push(&batch.spans, call);
	}
	struct delivery *delivery = NEW(struct delivery, 1);
	trace_set_add(&delivery->parts, &batch);
	entries_assemble(&delivery->parts);
	joiner_add(joiner, delivery);
}

static void a_request_waits_for_all_its_parts(void **state)
{
	(void)state;
	struct joiner joiner = { 0 };
	deliver(&joiner, (struct stay){ "db", 30, 0, 20, 30, .answers = 7 });
	deliver(&joiner, (struct stay){ "app", 20, 0, 15, 35, .answers = 5, .calls = 7 });
	assert_int_equal(joiner_release(&joiner, 9 * MS), 9 * MS);
	deliver(&joiner, (struct stay){ "web", 10, 0, 10, 40, .calls = 5 });
	assert_int_equal(joiner_release(&joiner, 38 * MS), 10 * MS);
	assert_int_equal(joiner.whole.traces.count, 0);

	assert_int_equal(joiner_release(&joiner, 41 * MS), 41 * MS);
	assert_int_equal(joiner.whole.traces.count, 1);
	const struct trace *trace = joiner.whole.traces.items;
	assert_int_equal(trace->spans[0].descendants, 4);
	assert_int_equal(trace->spans[4].trace.low, 10);
	assert_string_equal(trace->spans[3].name->text, "call db");
	assert_true(trace->spans[4].flags & SPAN_REMOTE);
	assert_null(attributes_find(trace->spans[4].attributes, EXCHANGE_KEY));
	joiner_free(&joiner);
}

static void a_traceparent_joins_too(void **state)
{
	(void)state;
	struct joiner joiner = { 0 };
	deliver(&joiner, (struct stay){ "app", 10, 11, 15, 35, .answers = 0 });
	deliver(&joiner, (struct stay){ "web", 10, 0, 10, 40, .calls = 5 });
	joiner_release(&joiner, 36 * MS);
	assert_int_equal(joiner.whole.traces.count, 0);
	joiner_release(&joiner, FOR_EVER);
	assert_int_equal(joiner.whole.traces.items[0].span_count, 3);
	joiner_free(&joiner);
}

static void an_exchange_of_another_time_is_no_answer(void **state)
{
	(void)state;
	struct joiner joiner = { 0 };
	deliver(&joiner, (struct stay){ "web", 10, 0, 10, 40, .calls = 5 });
	deliver(&joiner, (struct stay){ "app", 20, 0, 60000, 60010, .answers = 5 });
	joiner_release(&joiner, FOR_EVER);
	assert_int_equal(joiner.whole.traces.count, 2);
	assert_int_equal(joiner.unanswered.count, 1);
	joiner_free(&joiner);
}

static void parts_that_answer_each_other_make_no_cycle(void **state)
{
	(void)state;
	struct joiner joiner = { 0 };
	deliver(&joiner, (struct stay){ "web", 10, 0, 10, 40, .answers = 7, .calls = 5 });
	deliver(&joiner, (struct stay){ "app", 20, 0, 10, 40, .answers = 5, .calls = 7 });
	joiner_release(&joiner, FOR_EVER);
	assert_int_equal(joiner.whole.traces.count, 1);
	assert_int_equal(joiner.whole.traces.items[0].span_count, 4);
	joiner_free(&joiner);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_waits_for_all_its_parts),
		cmocka_unit_test(a_traceparent_joins_too),
		cmocka_unit_test(an_exchange_of_another_time_is_no_answer),
		cmocka_unit_test(parts_that_answer_each_other_make_no_cycle),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
