#include "support/unit.h"

#include "base/memory.h"
#include "base/units.h"

/* 19,723 days after the epoch: 54 years, 13 of them leap years. */
#define NEW_YEAR_2024_S (INT64_C(19723) * 86400)

TEST(durations_are_read_with_their_units)
{
	static const struct {
		const char *text;
		int64_t want_ns;
	} cases[] = {
		{ "0s", 0 },
		{ "7ns", 7 },
		{ "2us", 2000 },
		{ "2\u00b5s", 2000 },
		{ "2\u03bcs", 2000 },
		{ "250ms", 250000000 },
		{ "4.35MS", 4350000 },
		{ " 1.5 s ", 1500000000 },
		{ ".5s", 500000000 },
		{ "1m30s", 90 * NS_PER_S },
		{ "1h 2min", 3720 * NS_PER_S },
		{ "2d", 172800 * NS_PER_S },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		int64_t ns = -1;
		CHECK(duration_parse(slice_of(cases[i].text), &ns), cases[i].text);
		CHECK(ns == cases[i].want_ns, cases[i].text);
	}
}

TEST(other_text_is_no_duration)
{
	static const char *const cases[] = {
		"", "250", "ms", "-1s", "1m30", "1.2.3s", ".s", "1e3s", "3 weeks", "60000d",
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		int64_t ns = 0;
		CHECK(!duration_parse(slice_of(cases[i]), &ns), cases[i]);
	}
}

TEST(durations_are_written_with_three_digits)
{
	static const struct {
		double ns;
		const char *want;
	} cases[] = {
		{ 0, "0 ns" },           { -0.2, "0 ns" },
		{ 999, "999 ns" },       { 999.7, "1.00 \u00b5s" },
		{ 1250000, "1.25 ms" },  { -1250000, "-1.25 ms" },
		{ 9999000, "10.0 ms" },  { 99990000, "100 ms" },
		{ 999900000, "1.00 s" }, { 3.6e12, "3600 s" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct short_text got = duration_text(cases[i].ns);
		assert_string_equal(got.text, cases[i].want);
	}
}

TEST(timestamps_are_read_as_people_write_them)
{
	static const struct {
		const char *text;
		int64_t into_2024_ns;
	} cases[] = {
		{ "2024-01-01T00:00:00Z", 0 },
		{ "2024-01-01", 0 },
		{ "2024/1/2 0:01", (86400 + 60) * NS_PER_S },
		{ "2024-02-29", 59 * 86400 * NS_PER_S },
		{ "2024-01-01 00:00:01,5 UTC", 1500 * NS_PER_MS },
		{ "2024-01-01t00:00:00.123456789999z", 123456789 },
		{ "2024-01-01T05:30:00+05:30", 0 },
		{ "2023-12-31T16:00:00-0800", 0 },
		{ "2024-01-01T00:00-01", 3600 * NS_PER_S },
		{ "2023-12-31T23:59:60Z", 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		int64_t ns = 0;
		CHECK(timestamp_parse(slice_of(cases[i].text), &ns), cases[i].text);
		CHECK(ns == NEW_YEAR_2024_S * NS_PER_S + cases[i].into_2024_ns, cases[i].text);
	}
}

TEST(other_text_is_no_timestamp)
{
	static const char *const cases[] = {
		"",
		"1704067200",
		"01/02/2024",
		"2023-02-29",
		"2024-13-01",
		"2024-01-00",
		"2024-01-01T",
		"2024-01-01T24:00",
		"2024-01-01T10:60",
		"2024-01-01T10:30.5",
		"2024-01-01T10:00 CET",
		"2024-01-01T10:00+25:00",
		"2263-01-01", /* past 2^63 ns */
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		int64_t ns = 0;
		CHECK(!timestamp_parse(slice_of(cases[i]), &ns), cases[i]);
	}
}

TEST(timestamps_are_written_in_utc_without_rounding_up)
{
	struct short_text got = timestamp_text(NEW_YEAR_2024_S * NS_PER_S - 1);
	assert_string_equal(got.text, "2023-12-31T23:59:59.999Z");
}

TEST(counts_are_grouped_in_thousands)
{
	static const struct {
		uint64_t count;
		const char *want;
	} cases[] = {
		{ 0, "0" },
		{ 999, "999" },
		{ 1000, "1,000" },
		{ 100000, "100,000" },
		{ UINT64_MAX, "18,446,744,073,709,551,615" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct short_text got = count_text(cases[i].count);
		assert_string_equal(got.text, cases[i].want);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_are_read_with_their_units),
		cmocka_unit_test(other_text_is_no_duration),
		cmocka_unit_test(durations_are_written_with_three_digits),
		cmocka_unit_test(timestamps_are_read_as_people_write_them),
		cmocka_unit_test(other_text_is_no_timestamp),
		cmocka_unit_test(timestamps_are_written_in_utc_without_rounding_up),
		cmocka_unit_test(counts_are_grouped_in_thousands),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
