/* Requests that cross threads and processes. */
#include <signal.h>

#include "rig.h"
#include "wire/region.h"

#define FOREIGN_TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define FOREIGN "00-" FOREIGN_TRACE "-00f067aa0ba902b7-01"

TEST(forked_branches_are_children_of_the_span_that_waits)
{
	rig_switch_all_on(0);
	play("fork_and_join");
	assert_string_equal(rig_finish(),
	                    "request(outer(branch(@event) branch(@event) branch(@event)))");
}

TEST(the_first_recorded_span_of_detached_work_is_marked)
{
	rig_switch_all_on(0);
	play("detach");
	rig_switch(NULL, "branch", false, 0);
	play("detach");
	assert_string_equal(rig_finish(), "request(~branch(@event)); request(~@event)");
}

TEST(an_event_loop_keeps_its_requests_apart)
{
	rig_switch_all_on(0);
	play("event_loop");
	assert_string_equal(rig_finish(), "served(branch(@event)); served");
}

TEST(threads_that_end_give_back_their_rings)
{
	rig_switch(NULL, "branch", true, 0);
	play("thread_per_request %d", WIRE_RINGS + 1);
	rig_finish();
	assert_int_equal(rig.traces.count, WIRE_RINGS + 1);
	vec_for_each(trace, &rig.traces)
		assert_int_equal(trace->span_count, 2);
}

TEST(a_switch_holds_for_later_programs_of_that_service_alone)
{
	play("call_program serve");
	rig_switch("backend", "inner", true, 0);
	play("call_program serve");
	play("serve");
	assert_string_equal(rig_finish(), "request(call(backend:served)); "
	                                  "request(call(backend:served(inner))); served");
	assert_true(rig.traces.items[0].spans[2].flags & SPAN_REMOTE);
}

TEST(a_forked_child_joins_the_request_and_leaves_its_parents_spans_alone)
{
	rig_switch(NULL, "event", true, 0);
	play("call_child");
	assert_string_equal(rig_finish(), "request(call(worker:served @event))");
	const struct span *spans = rig.traces.items[0].spans;
	assert_true(spans[1].end_ns >= spans[3].start_ns);
}

TEST(a_child_makes_other_ids_than_its_parent)
{
	play("serve_on_both_sides_of_fork");
	play("serve_on_both_sides_of_fork raw");
	assert_string_equal(rig_finish(), "served; served; served; served; served; served");
	vec_for_each(trace, &rig.traces) {
		for (const struct trace *other = rig.traces.items; other < trace; other++) {
			assert_int_not_equal(trace->spans[0].id, other->spans[0].id);
			assert_false(trace_id_equals(trace->spans[0].trace, other->spans[0].trace));
		}
	}
}

TEST(another_tracers_request_is_continued)
{
	const char *sent = play("serve " FOREIGN);
	assert_string_equal(rig_finish(), "served");
	const struct trace *trace = &rig.traces.items[0];
	assert_string_equal(trace_text(trace).text, FOREIGN_TRACE);
	assert_int_equal(trace->spans[0].parent_id, 0x00f067aa0ba902b7);
	assert_memory_equal(sent, FOREIGN, strlen("00-" FOREIGN_TRACE "-"));
	assert_int_equal(strtoull(sent + strlen("00-" FOREIGN_TRACE "-"), NULL, 16),
	                 trace->spans[0].id);
}

TEST(a_malformed_traceparent_starts_a_new_request)
{
	play("serve ");
	play("serve \xff\x01");
	play("serve 00-" FOREIGN_TRACE);
	play("serve " FOREIGN "," FOREIGN);
	assert_string_equal(rig_finish(), "served; served; served; served");
	vec_for_each(trace, &rig.traces) {
		assert_string_not_equal(trace_text(trace).text, FOREIGN_TRACE);
		assert_int_equal(trace->spans[0].parent_id, 0);
	}
}

TEST(a_consumer_follows_its_sender_however_long_the_message_waits)
{
	play("send_and_consume");
	const char *message = play("send");
	assert_string_equal(rig_settle(), "request(~consumed); request");
	struct trace_id sender = rig.traces.items[1].spans[0].trace;
	play("consume %s", message);
	assert_string_equal(rig_finish(), "consumed");
	assert_true(trace_id_equals(rig.traces.items[0].spans[0].trace, sender));
}

TEST(a_callee_that_crashes_leaves_its_span_unfinished)
{
	play("call_program crash");
	assert_string_equal(rig_settle(), "request(call(backend:served?))");
}

TEST(a_crash_loses_nothing_that_was_recorded)
{
	rig_switch(NULL, "event", true, 0);
	play("request");
	assert_string_equal(play("crash"), "");
	assert_string_equal(rig_finish(), "request(@event); served?(@event)");
	assert_true(live_plane_exit(rig.live).by_itself);
	assert_int_equal(live_plane_exit(rig.live).signal, SIGKILL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(forked_branches_are_children_of_the_span_that_waits),
		WITH_RIG(the_first_recorded_span_of_detached_work_is_marked),
		WITH_RIG(an_event_loop_keeps_its_requests_apart),
		WITH_RIG(threads_that_end_give_back_their_rings),
		WITH_RIG(a_switch_holds_for_later_programs_of_that_service_alone),
		WITH_RIG(a_forked_child_joins_the_request_and_leaves_its_parents_spans_alone),
		WITH_RIG(a_child_makes_other_ids_than_its_parent),
		WITH_RIG(another_tracers_request_is_continued),
		WITH_RIG(a_malformed_traceparent_starts_a_new_request),
		WITH_RIG(a_consumer_follows_its_sender_however_long_the_message_waits),
		WITH_RIG(a_callee_that_crashes_leaves_its_span_unfinished),
		WITH_RIG(a_crash_loses_nothing_that_was_recorded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
