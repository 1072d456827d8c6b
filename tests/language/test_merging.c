/* However values are dealt out to tables, and in whatever order those merge, the rows are the same.
 */
#include "advice/dice.h"
#include "query/query.h"
#include "query/table.h"
#include "report/query_render.h"
#include "support/unit.h"

#define SEEDS 500
#define PARTS 5
#define VALUES_MAX 60

/* Reals are quarters, whose sums are exact in any order, and never equal to an integer. */
static struct datum random_value(struct dice *dice)
{
	int64_t number = (int64_t)dice_below(dice, 2000) - 1000;
	const struct datum values[] = {
		datum_int(number),
		datum_int(number * 1000000007),
		datum_real((double)number + 0.25),
		datum_text("abc", 1 + dice_below(dice, 3)),
		datum_null(),
	};
	return DICE_PICK(dice, values);
}

static void add(struct table *table, const struct plan *plan, struct datum key, struct datum value,
                uint64_t times)
{
	uint32_t group = table_add_tuples(table, &key, times);
	for (uint32_t i = 0; i < plan->aggregate_count; i++)
		table_add_value(table, group, i, value, times);
}

static struct buffer take_rows(struct table *table)
{
	struct buffer rows = { 0 };
	struct query_result result = table_result(table);
	FILE *out = buffer_open(&rows);
	query_write_json(out, &result);
	fclose(out);
	query_result_free(&result);
	table_free(table);
	return rows;
}

static void check_seed(const struct plan *plan, uint64_t seed)
{
	struct dice dice = { seed };
	struct table *whole = table_new(plan), *parts[PARTS];
	for (size_t i = 0; i < PARTS; i++)
		parts[i] = table_new(plan);
	for (size_t left = 1 + dice_below(&dice, VALUES_MAX); left; left--) {
		struct datum key = datum_int((int64_t)dice_below(&dice, 4));
		struct datum value = random_value(&dice);
		uint64_t times = 1 + dice_below(&dice, 3);
		add(whole, plan, key, value, times);
		for (uint64_t i = 0; i < times; i++)
			add(DICE_PICK(&dice, parts), plan, key, value, 1);
	}
	for (size_t last = PARTS - 1; last; last--) {
		table_merge(parts[dice_below(&dice, last)], parts[last]);
		table_free(parts[last]);
	}

	struct buffer want = take_rows(whole), got = take_rows(parts[0]);
	if (strcmp(got.data, want.data) != 0)
		fail_msg("seed %d\n got: %s\nwant: %s", (int)seed, got.data, want.data);
	buffer_free(&want);
	buffer_free(&got);
}

TEST(merged_statistics_are_those_of_all_values)
{
	struct plan *plan = NULL;
	assert_int_equal(query_plan("From A Select k, COUNT, COUNT(v), SUM(v), AVG(v), MIN(v), "
	                            "MAX(v), MEDIAN(v), P99(v)",
	                            NULL, &plan, &(struct query_error){ 0 }),
	                 0);
	for (uint64_t seed = 0; seed < SEEDS; seed++)
		check_seed(plan, seed);
	plan_free(plan);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merged_statistics_are_those_of_all_values),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
