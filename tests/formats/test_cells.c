#include "formats/csv/cells.h"
#include "formats/decode/pod_name.h"
#include "support/unit.h"

#define MARCH_15_NS (INT64_C(1710460800) * NS_PER_S)
#define HOUR_NS (3600 * NS_PER_S)

struct time_case {
	const char *cell;
	int64_t ns;
};

static void check_times(const struct table_layout *layout, enum field field,
                        const struct time_case *cases, size_t count)
{
	for (const struct time_case *row = cases; row < cases + count; row++) {
		const char *doubt = NULL;
		CHECK(cell_to_ns(layout, field, slice_of(row->cell), &doubt) == row->ns, row->cell);
		CHECK(!doubt, row->cell);
	}
}

TEST(an_instant_shows_its_own_unit)
{
	static const struct time_case cases[] = {
		{ "1710460800", MARCH_15_NS },
		{ "1710460800.000000001", MARCH_15_NS + 1 },
		{ "1710460800001", MARCH_15_NS + NS_PER_MS },
		{ "1,710,460,800,000,001", MARCH_15_NS + NS_PER_US },
		{ "1710460800000000001", MARCH_15_NS + 1 },
		{ "2024-03-15T02:00:00+01:00", MARCH_15_NS + HOUR_NS },
		{ "2024-03-15 02:00:00 +0100 CET", MARCH_15_NS + HOUR_NS },
		{ "15.03.2024", MARCH_15_NS },
		{ "15-Mar-2024 01:00", MARCH_15_NS + HOUR_NS },
		{ "March 15, 2024 1:00 pm", MARCH_15_NS + 13 * HOUR_NS },
		{ "3/15/2024 12:00:00 AM", MARCH_15_NS },
		{ "3/15/2024 12:00:00 PM", MARCH_15_NS + 12 * HOUR_NS },
		{ "30/02/2024", TIME_INVALID },
		{ "3/15/2024 13:00 PM", TIME_INVALID },
		{ "#VALUE!", TIME_INVALID },
		{ "NULL", TIME_ABSENT },
	};
	check_times(&(struct table_layout){ 0 }, FIELD_START, cases, ARRAY_LEN(cases));
}

TEST(a_duration_has_the_unit_of_its_column_or_its_own)
{
	static const struct time_case cases[] = {
		{ "12", 12 * NS_PER_MS },
		{ "0.0000015", 2 },
		{ "-1", -NS_PER_MS },
		{ "1.5e3", 1500 * NS_PER_MS },
		{ "1,234.5", 1234500 * NS_PER_US },
		{ "1.234,5", 1234500 * NS_PER_US },
		{ "1 234,5", 1234500 * NS_PER_US },
		{ "1,5 s", 1500 * NS_PER_MS },
		{ "1e300", TIME_INVALID },
	};
	struct table_layout layout = { .unit_ns[FIELD_DURATION] = NS_PER_MS };
	check_times(&layout, FIELD_DURATION, cases, ARRAY_LEN(cases));
}

TEST(what_would_take_a_guess_raises_a_doubt)
{
	static const char *const cells[] = { "1500", "01/02/2024", "1.66114E+18", "1,234" };
	for (size_t i = 0; i < ARRAY_LEN(cells); i++) {
		const char *doubt = NULL;
		cell_to_ns(&(struct table_layout){ 0 }, FIELD_START, slice_of(cells[i]), &doubt);
		CHECK(doubt, cells[i]);
	}
}

TEST(a_pod_is_named_after_its_workload)
{
	static const char *const cases[][2] = {
		{ "ts-order-service-579b9bff58-t2dbm", "ts-order-service" },
		{ "redis-cart-0", "redis-cart" },
		{ "log-agent-t2dbm", "log-agent" },
		{ "edge-front-proxy", "edge-front-proxy" },
		{ "web", "web" },
		{ "", "" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(slice_is(pod_workload(slice_of(cases[i][0])), cases[i][1]), cases[i][0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_instant_shows_its_own_unit),
		cmocka_unit_test(a_duration_has_the_unit_of_its_column_or_its_own),
		cmocka_unit_test(what_would_take_a_guess_raises_a_doubt),
		cmocka_unit_test(a_pod_is_named_after_its_workload),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
