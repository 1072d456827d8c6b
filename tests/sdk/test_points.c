#include "rig.h"

#define WHOLE_REQUEST "request(outer(inner[rows=1](@event)))"

TEST(points_are_listed_before_they_have_run)
{
	const struct point *point = rig_point(NULL, "outer");
	assert_true(point->kind == POINT_SPAN && !point->skeleton);
	assert_non_null(strstr(point->file->text, "subject/"));
	assert_true(point->line > 0);
	assert_true(rig_point(NULL, "request")->skeleton);
	assert_int_equal(rig_point(NULL, "rows")->kind, POINT_VARIABLE);
	assert_int_equal(rig_point(NULL, "template")->kind, POINT_SPAN);
}

TEST(at_first_only_the_skeleton_records)
{
	assert_string_equal(play("request"), "0 evaluated");
	assert_string_equal(rig_finish(), "request");
	assert_int_equal(rig.seen.usage.records, 1);
	assert_int_equal(rig.warnings.texts.count, 0);
	assert_int_equal(live_plane_exit(rig.live).status, 0);
}

TEST(each_switch_holds_from_the_next_request)
{
	rig_switch(NULL, "rows", true, 0);
	assert_string_equal(play("request"), "0 evaluated"); /* its span is off */
	rig_switch(NULL, "inner", true, 0);
	assert_string_equal(play("request"), "1 evaluated");
	rig_switch(NULL, "outer", true, 0);
	rig_switch(NULL, "rows", false, 0);
	assert_string_equal(play("request"), "0 evaluated");
	rig_switch(NULL, "inner", false, 0);
	rig_switch(NULL, "request", false, 0); /* the skeleton stays */
	play("request");
	assert_string_equal(
		rig_finish(),
		"request; request(inner[rows=1]); request(outer(inner)); request(outer)");
}

TEST(the_switched_time_divides_requests_before_from_those_after)
{
	play("request");
	rig_switch_all_on(0);
	assert_string_equal(rig_settle(), "request");
	assert_true(rig.traces.items[0].spans[0].start_ns < rig.seen.switched_ns);
	play("request");
	assert_string_equal(rig_settle(), WHOLE_REQUEST);
	assert_true(rig.traces.items[0].spans[0].start_ns >= rig.seen.switched_ns);
}

TEST(usage_and_probe_cost_account_for_what_was_recorded)
{
	rig_switch_all_on(0);
	play("request");
	assert_string_equal(rig_finish(), WHOLE_REQUEST);
	struct plane_usage usage = rig.seen.usage;
	assert_int_equal(usage.records, 5);
	assert_int_equal(usage.dropped, 0);
	assert_true(usage.record_cost_ns > 0 && usage.record_bytes > 0 && usage.process_cpu_ns > 0);

	const struct trace *trace = &rig.traces.items[0];
	assert_true(trace->weight == 1);
	assert_in_range(trace->spans[0].probe_cost_ns, 1, usage.record_cost_ns + 2);
}

TEST(a_sampled_point_records_exactly_the_requests_that_are_deep_enough)
{
	rig_switch(NULL, "outer", true, 1);
	rig_switch(NULL, "inner", true, 2);
	rig_switch(NULL, "rows", true, 3);
	long evaluations = strtol(play("requests 1000"), NULL, 10);
	rig_finish();
	assert_int_equal(rig.traces.count, 1000);

	long valued_count = 0;
	vec_for_each(trace, &rig.traces) {
		assert_int_equal(trace->span_count, 1 + MIN(trace->sample_depth, 2));
		uint32_t values = trace->spans[trace->span_count - 1].attributes.count;
		assert_int_equal(values, trace->sample_depth >= 3);
		valued_count += values;
	}
	assert_int_equal(evaluations, valued_count);
	assert_in_range(valued_count, 60, 190); /* 125, give or take six deviations */
}

TEST(values_keep_their_types)
{
	rig_switch_all_on(0);
	play("values a text");
	play("values");
	assert_string_equal(rig_finish(),
	                    "request![int=-9223372036854775808][double=0.25](@event[bool=true]["
	                    "string=a text]); "
	                    "request![int=-9223372036854775808][double=0.25](@event[bool=true])");
}

TEST(a_long_string_is_cut_between_characters)
{
	rig_switch_all_on(0);
	play("values %0255d€", 0);
	rig_finish();
	struct attributes values = rig.traces.items[0].spans[1].attributes;
	assert_int_equal(attributes_find(values, SYMBOL("string"))->length, 255);
}

TEST(outside_a_request_nothing_records)
{
	rig_switch_all_on(0);
	assert_string_equal(play("outside_a_request"), "0 evaluated");
	assert_string_equal(rig_finish(), "");
	assert_non_null(strstr(rig.warnings.texts.items[0], "served no request"));
}

TEST(spans_that_end_out_of_order_or_never_mislead_no_other)
{
	rig_switch_all_on(0);
	play("ended_out_of_order");
	play("jumped_out_of");
	play("request");
	assert_string_equal(rig_finish(),
	                    "request(outer(inner) @event); request(inner?); " WHOLE_REQUEST);
}

TEST(cxx_spans_work_in_templates_and_end_at_exceptions)
{
	rig_switch_all_on(0);
	play("cxx");
	assert_string_equal(rig_finish(), "request(lambda(template[size=1]) template[size=4])");
}

TEST(a_library_keeps_its_points_across_unloading)
{
	const struct point *point = rig_point(NULL, "outer");
	size_t outer = point - rig.seen.points;
	play("plugin");
	rig_switch(NULL, "plugin", true, 0);
	play("plugin");
	assert_string_equal(rig_finish(), "request; request(plugin)");
	assert_string_equal(rig.seen.points[outer].name->text, "outer");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(points_are_listed_before_they_have_run),
		WITH_RIG(at_first_only_the_skeleton_records),
		WITH_RIG(each_switch_holds_from_the_next_request),
		WITH_RIG(the_switched_time_divides_requests_before_from_those_after),
		WITH_RIG(usage_and_probe_cost_account_for_what_was_recorded),
		WITH_RIG(a_sampled_point_records_exactly_the_requests_that_are_deep_enough),
		WITH_RIG(values_keep_their_types),
		WITH_RIG(a_long_string_is_cut_between_characters),
		WITH_RIG(outside_a_request_nothing_records),
		WITH_RIG(spans_that_end_out_of_order_or_never_mislead_no_other),
		WITH_RIG(cxx_spans_work_in_templates_and_end_at_exceptions),
		WITH_RIG(a_library_keeps_its_points_across_unloading),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
