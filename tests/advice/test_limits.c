/* Every limit holds, and shows in the result when it is met. */
#include <fenv.h>
#include <float.h>

#include "rig.h"
#include "support/unit.h"

#define FULL_BAGGAGE "baggage was full, at 2040 bytes"
#define READS_BY_FILE "From d In done Join r In read On r -> d GroupBy r.file Select r.file, COUNT"

/* Over all rows, the overflow row too. */
static int64_t column_total(const struct rig *rig, size_t column)
{
	struct query_result result = table_result(rig->table);
	int64_t total = 0;
	for (size_t i = 0; i < result.row_count; i++) {
		const struct attribute *cell = &query_result_row(&result, i)[column];
		total += cell->type == VALUE_INT ? cell->integer : 0;
	}
	query_result_free(&result);
	return total;
}

TEST(too_many_groups_keep_their_aggregates_in_the_overflow_row)
{
	struct rig rig =
		rig_open("From r In read GroupBy r.file "
	                 "Select r.file, COUNT, SUM(r.bytes), MAX(r.owner), MEDIAN(r.bytes)",
	                 ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 5000; i++)
			rig_pass(&rig, &request, "read file=%d bytes=3 owner=u%04d", i, i);
	}
	const char *rows = rig_rows(&rig);
	check_has(rows, "0,2,6,'u0000',3; 1,2,6,'u0001',3; ");
	check_has(rows,
	          ",'u4999',3 [the result ends in an overflow row: a thread had too many groups");
	assert_int_equal(column_total(&rig, 1), 10000);
	assert_int_equal(column_total(&rig, 2), 30000);

	table_clear(rig.table);
	rig_pass(&rig, &request, "read file=4999 bytes=1 owner=me");
	check_text("once drained", rig_rows(&rig), "4999,1,1,'me',1");
	rig_close(&rig);
}

TEST(a_query_with_too_many_groups_leaves_room_for_another)
{
	struct rig rig = rig_open("From w In write GroupBy w.file Select COUNT", ADVICE_OPTIMISED);
	struct plan *greedy = plan_of("From r In read GroupBy r.file Select COUNT");
	struct error err;
	assert_int_equal(query_compile(greedy, ADVICE_OPTIMISED, (struct query_label){ 7, 0 },
	                               rig.set, &err),
	                 0);

	struct baggage request = { 0 };
	for (int i = 0; i < 10000; i++)
		rig_pass(&rig, &request, "read file=%d", i);
	for (int i = 0; i < 1000; i++)
		rig_pass(&rig, &request, "write file=%d", i);
	assert_null(strstr(rig_rows(&rig), "overflow"));
	assert_int_equal(column_total(&rig, 0), 1000);
	plan_free(greedy);
	rig_close(&rig);
}

TEST(quantiles_that_fit_nowhere_are_counted)
{
	struct rig rig = rig_open("From r In read Select MEDIAN(r.x), COUNT", ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int i = 0; i < 12000; i++)
		rig_pass(&rig, &request, "read x=%g", pow(1.01, i));
	uint64_t lost = rig.tally->losses[rig.label.slot][LOSS_TALLY_FULL];
	check_has(rig_rows(&rig), "no room left even for the overflow row");
	assert_int_equal(column_total(&rig, 1) + lost, 12000);
	rig_close(&rig);
}

TEST(full_baggage_shows_at_a_sink_in_another_process)
{
	struct rig rig = rig_open(READS_BY_FILE, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, callee = { 0 };
	for (int i = 0; i < 1000; i++)
		rig_pass(&rig, &callee, "read file=%d", i);
	rig_pass(&rig, &callee, "read file=0");
	rig_take_reply(&rig, &request, &callee);
	rig_pass(&rig, &request, "done");

	const char *rows = rig_rows(&rig);
	check_has(rows, "0,2; 1,1; ");
	check_has(rows, "'(overflow)'");
	check_has(rows, FULL_BAGGAGE);
	rig_close(&rig);
}

TEST(branches_that_fit_apart_may_overflow_together)
{
	struct rig rig = rig_open(READS_BY_FILE, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, branch = { 0 };
	for (int i = 0; i < 200; i++) {
		rig_pass(&rig, &request, "read file=%d", i);
		rig_pass(&rig, &branch, "read file=%d", -i);
	}
	rig_pass(&rig, &branch, "done");
	assert_null(strstr(rig_rows(&rig), "overflow"));

	baggage_join(&request, &branch, rig.set);
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), FULL_BAGGAGE);
	rig_close(&rig);
}

TEST(a_loss_travels_through_the_stages_between)
{
	struct rig rig = rig_open("From d In done Join w In First(write) On w -> d "
	                          "Join r In read On r -> w Where r.file = w.file Select COUNT",
	                          ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int i = 0; i < 1000; i++)
		rig_pass(&rig, &request, "read file=%d", i);
	rig_pass(&rig, &request, "write file=999");
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), FULL_BAGGAGE);
	rig_close(&rig);
}

TEST(a_value_too_large_is_a_loss_until_it_is_replaced)
{
	struct rig rig =
		rig_open("From d In done Join r In MostRecent(read) On r -> d Select r.file",
	                 ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	rig_pass(&rig, &request, "read file=old");
	rig_pass(&rig, &request, "read file=f%070000d", 0);
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), FULL_BAGGAGE);
	assert_null(strstr(rig_rows(&rig), "old"));

	table_clear(rig.table);
	rig_pass(&rig, &request, "read file=new");
	rig_pass(&rig, &request, "done");
	check_text("replaced", rig_rows(&rig), "'new'");
	rig_close(&rig);
}

TEST(more_first_occurrences_than_fit_are_a_loss)
{
	struct rig rig =
		rig_open("From d In done Join r In FirstN(read, 1000) On r -> d Select COUNT",
	                 ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int i = 0; i < 1000; i++) {
		rig_pass(&rig, &request, "read");
		baggage_freeze(&request);
	}
	baggage_mark_incomplete(&request);
	send_baggage(&request, &request);
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), FULL_BAGGAGE);
	assert_in_range(column_total(&rig, 0), 80, 100);
	rig_close(&rig);
}

#define TRIPLES                                                                                    \
	"From d In done Join a In read On a -> d Join b In read On b -> d Join c In read On c -> " \
	"d "

TEST(an_exploding_join_stops)
{
	struct rig rig = rig_open(TRIPLES "Select SUM(a.n * b.n * c.n)", ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int i = 0; i < 50; i++)
		rig_pass(&rig, &request, "read n=%d", i);
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), "limit of 1024 joined tuples");
	rig_close(&rig);
}

TEST(a_large_join_of_subtotals_does_not_explode)
{
	struct rig rig = rig_open(TRIPLES "Select COUNT, SUM(b.n), MAX(c.n)", ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	for (int i = 1; i <= 1000; i++)
		rig_pass(&rig, &request, "read n=%d", i);
	rig_pass(&rig, &request, "done");
	check_text("a billion", rig_rows(&rig), "1000000000,500500000000,1000");

	for (int i = 0; i < 10000; i++)
		rig_pass(&rig, &request, "read n=1");
	rig_pass(&rig, &request, "done");
	check_has(rig_rows(&rig), "'(overflow)'");
	rig_close(&rig);
}

TEST(a_long_match_is_not_begun)
{
	struct rig rig = rig_open("From r In read Where r.file Like r.pattern Select COUNT",
	                          ADVICE_OPTIMISED);
	struct baggage request = { 0 };
	rig_pass(&rig, &request, "read file=f%01000d pattern=%%%0100d", 0, 0);
	check_text("short enough", rig_rows(&rig), "1");
	rig_pass(&rig, &request, "read file=f%050000d pattern=%%%010000d", 0, 1);
	check_has(rig_rows(&rig), "steps through text");
	rig_close(&rig);
}

TEST(what_was_missed_is_counted)
{
	struct rig rig = rig_open(READS_BY_FILE, ADVICE_OPTIMISED);
	struct baggage request = { 0 }, branch = { 0 };
	baggage_mark_incomplete(&branch);
	baggage_join(&request, &branch, rig.set);
	rig_pass(&rig, &request, "done");
	tally_count_lost(rig.tally, rig.label.slot);
	tally_count_lost(rig.tally, rig.label.slot + 1);
	check_has(rig_rows(&rig), "did not arrive whole (2 times)");
	rig_close(&rig);
}

TEST(integer_sums_are_exact_past_64_bits)
{
	struct rig rig = rig_open("From d In done Join r In read On r -> d Select SUM(r.n)",
	                          ADVICE_OPTIMISED);
	struct baggage up = { 0 }, down = { 0 };
	for (int i = 0; i < 5; i++) {
		rig_pass(&rig, &up, "read n=9223372036854775807");
		rig_pass(&rig, &down, "read n=-9223372036854775806");
	}
	rig_pass(&rig, &up, "done");
	rig_pass(&rig, &down, "done");
	check_text("sum", rig_rows(&rig), "5");
	rig_close(&rig);
}

TEST(a_program_that_traps_overflow_of_reals_is_not_signalled)
{
#ifndef __x86_64__
	skip();
#endif
	struct rig rig =
		rig_open("From r In read Select COUNT, COUNT(r.x * r.x)", ADVICE_OPTIMISED);
	rig.machine->registers[0] = datum_real(DBL_MAX);
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_OVERFLOW);
	advice_run(&rig.set->items[0], rig.machine,
	           &(struct advice_occurrence){ .tally = rig.tally });
	assert_int_equal(fetestexcept(FE_OVERFLOW), 0);
	fedisableexcept(FE_OVERFLOW);
	check_text("overflowed", rig_rows(&rig), "1,0");
	rig_close(&rig);
}

TEST(no_operation_raises_a_floating_point_exception)
{
#ifndef __x86_64__
	skip();
#endif
	const struct datum values[] = {
		datum_real(DBL_MAX),
		datum_real(-0.1),
		datum_real(DBL_TRUE_MIN),
		datum_real(2.5),
		datum_int(INT64_MAX),
		datum_int(-3),
		datum_int(0),
		datum_text("1e400", 5),
		datum_text("9223372036854775809.1", 21),
	};
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_ALL_EXCEPT);
	for (size_t i = 0; i < ARRAY_LEN(values) * ARRAY_LEN(values); i++) {
		struct datum left = values[i / ARRAY_LEN(values)];
		struct datum right = values[i % ARRAY_LEN(values)];
		for (enum datum_op op = 0; op < DATUM_OP_COUNT; op++)
			datum_order(datum_apply(op, left, right), left);
		datum_bucket(datum_number(left));
		datum_microseconds(left.integer);
	}
	fedisableexcept(FE_ALL_EXCEPT);
	assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(too_many_groups_keep_their_aggregates_in_the_overflow_row),
		cmocka_unit_test(a_query_with_too_many_groups_leaves_room_for_another),
		cmocka_unit_test(quantiles_that_fit_nowhere_are_counted),
		cmocka_unit_test(full_baggage_shows_at_a_sink_in_another_process),
		cmocka_unit_test(branches_that_fit_apart_may_overflow_together),
		cmocka_unit_test(a_loss_travels_through_the_stages_between),
		cmocka_unit_test(a_value_too_large_is_a_loss_until_it_is_replaced),
		cmocka_unit_test(more_first_occurrences_than_fit_are_a_loss),
		cmocka_unit_test(an_exploding_join_stops),
		cmocka_unit_test(a_large_join_of_subtotals_does_not_explode),
		cmocka_unit_test(a_long_match_is_not_begun),
		cmocka_unit_test(what_was_missed_is_counted),
		cmocka_unit_test(integer_sums_are_exact_past_64_bits),
		cmocka_unit_test(no_operation_raises_a_floating_point_exception),
		cmocka_unit_test(a_program_that_traps_overflow_of_reals_is_not_signalled),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
