/* What requests carry: through forks, joins, calls and replies. */
#include "rig.h"
#include "support/unit.h"

#define SUM_OF_READS "From d In done Join r In read On r -> d Select COUNT, SUM(r.bytes)"

TEST(nothing_packed_before_a_fork_counts_twice)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, left, right;
	rig_pass(&rig, &request, "read bytes=1");
	fork_baggage(&request, &left);
	fork_baggage(&request, &right);
	rig_pass(&rig, &left, "read bytes=10");
	rig_pass(&rig, &right, "read bytes=100");
	baggage_join(&request, &left, rig.set);
	baggage_join(&request, &right, rig.set);
	rig_pass(&rig, &request, "done");
	check_text("joined", rig_rows(&rig), "3,111");
	rig_close(&rig);
}

TEST(parallel_branches_never_join)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, left, right;
	rig_pass(&rig, &request, "read bytes=1");
	fork_baggage(&request, &left);
	fork_baggage(&request, &right);
	rig_pass(&rig, &left, "read bytes=10");
	rig_pass(&rig, &request, "read bytes=100");
	rig_pass(&rig, &right, "done");
	check_text("apart", rig_rows(&rig), "1,1");
	rig_close(&rig);
}

TEST(a_thousand_replies_stay_one_tuple)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, callee;
	for (int i = 1; i <= 1000; i++) {
		fork_baggage(&request, &callee);
		send_baggage(&callee, &callee);
		rig_pass(&rig, &callee, "read bytes=%d", i);
		rig_take_reply(&rig, &request, &callee);
		assert_in_range(request.length, 1, 32);
	}
	rig_pass(&rig, &request, "done");
	check_text("replies", rig_rows(&rig), "1000,500500");
	rig_close(&rig);
}

TEST(a_stream_of_replies_gives_each_tuple_once_and_stays_small)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, callee = { 0 };
	for (int i = 1; i <= 1000; i++) {
		rig_pass(&rig, &callee, "read bytes=%d", i);
		rig_take_reply(&rig, &request, &callee);
		assert_in_range(callee.length, 1, 32);
	}
	rig_pass(&rig, &request, "done");
	rig_pass(&rig, &callee, "done");
	check_text("both ends", rig_rows(&rig), "2000,1001000");
	rig_close(&rig);
}

TEST(a_first_occurrence_that_fails_the_filter_is_still_the_first)
{
	static const struct {
		const char *query, *want;
	} cases[] = {
		{ "From d In done Join r In First(read) On r -> d Where r.n > 1 Select r.n", "" },
		{ "From d In done Join r In FirstN(read, 2) On r -> d Where r.n > 1 Select r.n",
		  "2" },
		{ "q = From r In read Where r.n > 1 Select r.n As n; "
		  "From d In done Join r In First(q) On r -> d Select r.n",
		  "2" },
		{ "q = From r In read Where r.n < 3 Select r.n As n; "
		  "From d In done Join r In MostRecent(q) On r -> d Where r.n < 2 Select r.n",
		  "" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct rig rig = rig_open(cases[i].query, ADVICE_OPTIMISED);
		struct baggage request = { 0 };
		for (int n = 1; n <= 3; n++)
			rig_pass(&rig, &request, "read n=%d", n);
		rig_pass(&rig, &request, "done");
		check_text(cases[i].query, rig_rows(&rig), cases[i].want);
		rig_close(&rig);
	}
}

TEST(the_most_recent_go_by_time_and_not_by_the_order_of_joins)
{
	struct rig rig =
		rig_open("From d In done Join r In MostRecentN(read, 2) On r -> d Select r.n",
	                 ADVICE_OPTIMISED);
	struct baggage request = { 0 }, branches[4];
	for (int i = 0; i < 4; i++) {
		fork_baggage(&request, &branches[i]);
		rig_pass(&rig, &branches[i], "read n=%d", i);
	}
	for (int i = 4; i-- > 0;)
		baggage_join(&request, &branches[i], rig.set);
	rig_pass(&rig, &request, "done");
	check_text("latest", rig_rows(&rig), "2; 3");
	rig_close(&rig);
}

TEST(a_join_leaves_out_queries_that_were_removed)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, branch = { 0 };
	rig_pass(&rig, &branch, "read bytes=1");
	baggage_mark_incomplete(&branch);
	rig.set->count = 0;
	baggage_join(&request, &branch, rig.set);
	assert_int_equal(request.length, 0);
	rig_close(&rig);
}

TEST(queries_share_baggage_and_a_tally)
{
	struct rig rig = rig_open(SUM_OF_READS, ADVICE_OPTIMISED);
	struct plan *plan = plan_of("From d In done Join r In read On r -> d Select MAX(r.bytes)");
	struct query_label label = { .query = 7, .slot = 0 };
	struct error err;
	assert_int_equal(query_compile(plan, ADVICE_OPTIMISED, label, rig.set, &err), 0);

	struct baggage request = { 0 };
	rig_pass(&rig, &request, "read bytes=300");
	rig_pass(&rig, &request, "read bytes=70000");
	rig_pass(&rig, &request, "done");

	struct table *table = table_new(plan);
	struct buffer rows = { 0 };
	query_merge_tally(plan, label, rig.tally, table);
	format_table(table, &rows);
	check_text("the second", rows.data, "70000");
	check_text("the first", rig_rows(&rig), "2,70300");
	buffer_free(&rows);
	table_free(table);
	plan_free(plan);
	rig_close(&rig);
}

/* Other versions of the library must be able to read this. */
TEST(the_header_has_a_fixed_form)
{
	struct rig rig = rig_open("From d In done Join c In First(client) On c -> d Select c.name",
	                          ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	char text[BAGGAGE_TEXT_MAX + 1] = { 0 };
	assert_int_equal(baggage_format(&request, text), 0);

	rig.now_ns = 0x0102030405060708;
	rig_pass(&rig, &request, "client name=HGet");
	baggage_freeze(&request);
	baggage_format(&request, text);
	check_text("header", text, "1Aa4XerUQABGgAIBwYFBAMCAQoACQBESEdldBE");
	rig_close(&rig);
}

TEST(a_malformed_header_is_refused)
{
	static const struct {
		const char *name, *text;
	} cases[] = {
		{ "another version", "2AA4XerUQAADgAGAAUAERE" },
		{ "no bytes", "1AA" },
		{ "padding", "1AA4XerUQAADgAGAAUAERE=" },
		{ "a sign of base64", "1AA4+erUQAADgAGAAUAERE" },
		{ "spare bits", "1AA4XerUQAADgAGAAUAERF" },
		{ "cut short", "1AA4XerUQAADgAGAAUA" },
		{ "frozen within a block", "1AI4XerUQAADgAGAAUAERE" },
		{ "frozen past the end", "1Bj4XerUQAADgAGAAUAERE" },
		{ "a block of no size", "1AA4XerUQAAAAA" },
		{ "a choice with no time", "1AA4XerUQABCAA" },
		{ "text past its tuple", "1AA4XerUQAADwAHAAYARWER" },
		{ "an unknown tag", "1AA4XerUQAADgAGAAUADhE" },
		{ "a weight of 0", "1AA4XerUQAADgAGAAUAERA" },
		{ "no number", "1AA4XerUQAAFgAOAA0AAwAAAAAAAPh_EQ" },
		{ "an unknown subtotal", "1AA4XerUQAADwAHAAQAEQkQ" },
	};
	struct baggage baggage;
	assert_true(baggage_parse(&baggage, "1AA4XerUQAADgAGAAUAERE", 22));
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		CHECK(!baggage_parse(&baggage, cases[i].text, strlen(cases[i].text)),
		      cases[i].name);
		CHECK(baggage.length == 0 && baggage.frozen == 0, cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_packed_before_a_fork_counts_twice),
		cmocka_unit_test(parallel_branches_never_join),
		cmocka_unit_test(a_thousand_replies_stay_one_tuple),
		cmocka_unit_test(a_stream_of_replies_gives_each_tuple_once_and_stays_small),
		cmocka_unit_test(a_first_occurrence_that_fails_the_filter_is_still_the_first),
		cmocka_unit_test(the_most_recent_go_by_time_and_not_by_the_order_of_joins),
		cmocka_unit_test(a_join_leaves_out_queries_that_were_removed),
		cmocka_unit_test(queries_share_baggage_and_a_tally),
		cmocka_unit_test(the_header_has_a_fixed_form),
		cmocka_unit_test(a_malformed_header_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
