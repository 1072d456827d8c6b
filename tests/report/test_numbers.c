/* Numbers at their edges, in words and in JSON. */
#include "report/json/parts.h"
#include "result/numbers.h"
#include "support/unit.h"

TEST(a_number_keeps_a_few_digits_and_has_no_exponent)
{
	static const struct {
		struct short_text (*word)(double);
		double number;
		const char *text;
	} cases[] = {
		{ amount_text, 0, "0" },
		{ amount_text, 2.0 / 3, "0.667" },
		{ amount_text, 10, "10" },
		{ amount_text, 99.99, "100" },
		{ amount_text, -1500.4, "-1,500" },
		{ amount_text, 0.00001234, "0.0000123" },
		{ percent_text, 0, "0%" },
		{ percent_text, 1e-7, "0.00001%" },
		{ percent_text, 0.0067, "0.67%" },
		{ percent_text, 0.314, "31%" },
		{ percent_text, 40, "4,000%" },
		{ change_text, -0.2, "+0 ns" },
		{ change_text, -2e7, "-20.0 ms" },
		{ p_value_text, 0, "p < 1e-9" },
		{ p_value_text, 0.0031, "p = 0.003" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_string_equal(cases[i].word(cases[i].number).text, cases[i].text);
}

TEST(a_time_out_of_range_does_not_turn_negative)
{
	struct buffer text = { 0 };
	struct json_writer json = { .out = buffer_open(&text) };
	json_write_time(&json, NULL, 1500.4);
	json_write_time(&json, NULL, 1e21);
	json_write_time(&json, NULL, NAN);
	fclose(json.out);
	assert_string_equal(text.data, "1.500,1e+18,null");
	buffer_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_keeps_a_few_digits_and_has_no_exponent),
		cmocka_unit_test(a_time_out_of_range_does_not_turn_negative),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
