#include "query/query.h"
#include "query/table.h"
#include "report/query_render.h"
#include "report/render.h"
#include "support/unit.h"

static struct plan *plan_of(const char *text)
{
	struct plan *plan = NULL;
	struct query_error err;
	if (query_plan(text, NULL, &plan, &err))
		fail_msg("%s", err.cause.message);
	return plan;
}

/* To a plan with at most one key, whose aggregates all have the same operand. */
static void add(struct table *table, const struct plan *plan, const char *key, struct datum value,
                uint64_t times)
{
	struct datum keys[] = { datum_text(key, strlen(key)) };
	uint32_t group = table_add_tuples(table, keys, times);
	for (uint32_t i = 0; i < plan->aggregate_count; i++)
		table_add_value(table, group, i, value, times);
}

struct capture {
	FILE *out;
	char *text;
	size_t size;
};

static FILE *capture_start(struct capture *capture)
{
	capture->out = open_memstream(&capture->text, &capture->size);
	return capture->out;
}

static void capture_check(struct capture *capture, const char *part)
{
	fclose(capture->out);
	if (!strstr(capture->text, part))
		fail_msg("%s\nlacks\n%s", capture->text, part);
	free(capture->text);
}

static void check_json(const struct table *table, const char *part)
{
	struct capture capture;
	struct query_result result = table_result(table);
	query_write_json(capture_start(&capture), &result);
	capture_check(&capture, part);
	query_result_free(&result);
}

TEST(test_merged_tables_give_what_one_would)
{
	struct plan *plan =
		plan_of("From a In A Select k, COUNT, COUNT(v), SUM(v), AVG(v), MAX(v), MEDIAN(v)");
	struct table *total = table_new(plan);
	struct table *second = table_new(plan);
	add(total, plan, "b", datum_int(1), 3);
	add(second, plan, "b", datum_text("9", 1), 1);
	add(second, plan, "a", datum_null(), 2);
	table_merge(total, second);
	table_clear(second);
	assert_true(table_is_empty(second));
	assert_false(table_is_empty(total));
	check_json(second, "\"rows\":[],\"overflow\":0");
	check_json(total, "[[\"a\",2,0,null,null,null,null],[\"b\",4,4,12,3,\"9\",1]]");
	table_free(second);
	table_free(total);
	plan_free(plan);
}

TEST(test_sums_of_integers_are_exact)
{
	struct plan *plan = plan_of("From a In A Select SUM(v), COUNT");
	struct table *table = table_new(plan);
	check_json(table, "[[null,0]]");
	add(table, plan, "", datum_int(INT64_MAX), 2);
	check_json(table, "[[1.8446744073709552e+19,2]]");
	add(table, plan, "", datum_int(INT64_MIN), 1);
	check_json(table, "[[9223372036854775806,3]]");
	table_free(table);
	plan_free(plan);
}

TEST(test_exact_quantiles_are_of_the_nearest_rank)
{
	struct plan *plan = plan_of("From a In A Select P0(v), P7(v), MEDIAN(v), P999(v)");
	struct table *table = table_new(plan);
	table_keep_quantiles_exact(table);
	for (int i = 100; i > 0; i--)
		add(table, plan, "", datum_int(1000000 + i), 1);
	check_json(table, "[[1000001,1000007,1000050,1000100]]");
	table_free(table);
	plan_free(plan);
}

TEST(test_surplus_groups_add_up_in_the_overflow_row)
{
	struct plan *plan = plan_of("From a In A Select k, SUM(v) OrderBy 2 Desc");
	struct table *table = table_new(plan);
	table_limit_groups(table, 2);
	for (const char *key = "abcdb"; *key; key++)
		add(table, plan, (char[]){ *key, 0 }, datum_int(10), 1);
	check_json(table, "[[\"b\",20],[\"a\",10],[\"(overflow)\",20]],\"overflow\":2");
	check_json(table, "no room among the 2 groups allowed (2 times)");
	table_free(table);
	plan_free(plan);
}

TEST(test_surplus_rows_of_a_list_overflow)
{
	struct plan *plan = plan_of("From a In A Select k");
	struct table *table = table_new(plan);
	table_limit_groups(table, 2);
	add(table, plan, "a", datum_null(), 1000);
	check_json(table, "[[\"a\"],[\"a\"],[\"(overflow)\"]],\"overflow\":998");
	table_free(table);
	plan_free(plan);
}

TEST(test_a_loss_shows_even_without_keys)
{
	struct plan *plan = plan_of("From a In A Select COUNT, SUM(v)");
	struct table *total = table_new(plan);
	struct table *second = table_new(plan);
	table_add_loss(second, 3, "it was full at %d", 7);
	table_merge(total, second);
	table_merge(total, second);
	check_json(total, "[[0,null],[\"(overflow)\",null]],\"overflow\":6");
	check_json(total, "it was full at 7 (6 times)");
	table_free(second);
	table_free(total);
	plan_free(plan);
}

static struct query_result one_row(void)
{
	struct plan *plan = plan_of("From a In A\n  Select k As time, SUM(v)");
	struct table *table = table_new(plan);
	add(table, plan, "a", datum_real(-2.5), 1);
	struct query_result result = table_result(table);
	table_free(table);
	plan_free(plan);
	return result;
}

TEST(test_streamed_rows_lead_with_their_time)
{
	struct query_result result = one_row();
	struct capture capture;
	query_write_csv(capture_start(&capture), &result, "1", true);
	query_write_csv(capture.out, &result, "2", false);
	capture_check(&capture,
	              "\"time\",\"time\",\"SUM(v)\"\n\"1\",\"a\",-2.5\n\"2\",\"a\",-2.5\n");
	query_write_json_lines(capture_start(&capture), &result, "1");
	capture_check(&capture, "{\"time\":\"1\",\"time_2\":\"a\",\"SUM(v)\":-2.5}\n");
	query_result_free(&result);
}

TEST(test_a_report_has_its_queries_in_both_forms)
{
	struct report report = { 0 };
	vec_push(&report.queries, one_row());
	struct capture capture;
	report_write_json(capture_start(&capture), &report);
	capture_check(&capture,
	              "\"queries\":[{\"text\":\"From a In A\\u000a  Select k As time, SUM(v)\","
	              "\"columns\":[\"time\",\"SUM(v)\"],\"rows\":[[\"a\",-2.5]]");
	report_write_text(capture_start(&capture), &report);
	capture_check(&capture, "Query: From a In A\n       Select k As time, SUM(v)\n\n"
	                        "time  SUM(v)\na       -2.5\n");
	report_free(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_merged_tables_give_what_one_would),
		cmocka_unit_test(test_sums_of_integers_are_exact),
		cmocka_unit_test(test_exact_quantiles_are_of_the_nearest_rank),
		cmocka_unit_test(test_surplus_groups_add_up_in_the_overflow_row),
		cmocka_unit_test(test_surplus_rows_of_a_list_overflow),
		cmocka_unit_test(test_a_loss_shows_even_without_keys),
		cmocka_unit_test(test_streamed_rows_lead_with_their_time),
		cmocka_unit_test(test_a_report_has_its_queries_in_both_forms),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
