#include "support/unit.h"

#include "base/memory.h"
#include "base/slice.h"

TEST(an_integer_is_the_whole_slice_and_fits)
{
	static const struct {
		const char *text;
		bool valid;
		int64_t want;
	} cases[] = {
		{ "007", true, 7 },
		{ "+5", true, 5 },
		{ "9223372036854775807", true, INT64_MAX },
		{ "-9223372036854775808", true, INT64_MIN },
		{ "9223372036854775808", false, 0 },
		{ "-9223372036854775809", false, 0 },
		{ "", false, 0 },
		{ "-", false, 0 },
		{ " 1", false, 0 },
		{ "1.0", false, 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		int64_t got = 0;
		CHECK(slice_to_int(slice_of(cases[i].text), &got) == cases[i].valid, cases[i].text);
		CHECK(got == cases[i].want, cases[i].text);
	}
}

TEST(a_real_number_is_decimal)
{
	static const struct {
		const char *text;
		bool valid;
		double want;
	} cases[] = {
		{ "-2.5", true, -2.5 }, { ".5", true, 0.5 },         { "1E+3", true, 1000 },
		{ "", false, 0 },       { ".", false, 0 },           { "1e", false, 0 },
		{ "1.2.3", false, 0 },  { "0x10", false, 0 },        { "nan", false, 0 },
		{ "inf", false, 0 },    { "1e999", true, INFINITY },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		double got = 0;
		bool valid = slice_to_double(slice_of(cases[i].text), &got);
		CHECK(valid == cases[i].valid, cases[i].text);
		CHECK(got == cases[i].want, cases[i].text);
	}
}

TEST(cutting_yields_each_field_in_turn)
{
	struct slice rest = slice_of("one,,\t two \r\n");
	assert_true(slice_is(slice_cut(&rest, ','), "one"));
	assert_true(slice_is(slice_cut(&rest, ','), ""));
	assert_true(slice_is(slice_trim(slice_cut(&rest, ',')), "two"));
	assert_int_equal(rest.length, 0);
}

TEST(comparisons_stop_at_the_length)
{
	struct slice trace = { "traces.json", 5 };
	assert_true(slice_is_nocase(trace, "TRACE"));
	assert_true(slice_starts_with(trace, "tr"));
	assert_true(slice_ends_with(trace, "ace"));
	assert_false(slice_starts_with(trace, "traces"));
	assert_false(slice_ends_with(trace, ".json"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_integer_is_the_whole_slice_and_fits),
		cmocka_unit_test(a_real_number_is_decimal),
		cmocka_unit_test(cutting_yields_each_field_in_turn),
		cmocka_unit_test(comparisons_stop_at_the_length),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
