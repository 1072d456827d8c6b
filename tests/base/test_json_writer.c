#include "support/unit.h"

#include "base/json_writer.h"
#include "base/memory.h"

static char written[256];

static struct json_writer start(void)
{
	return (struct json_writer){ .out = fmemopen(written, sizeof(written), "w") };
}

static void finish(struct json_writer *json, const char *want)
{
	assert_int_equal(fclose(json->out), 0);
	assert_string_equal(written, want);
}

TEST(commas_stand_between_values_and_not_between_lines)
{
	struct json_writer json = start();
	json_write_object(&json, NULL);
	json_write_array(&json, "empty");
	json_write_array_end(&json);
	json_write_array(&json, "mixed");
	json_write_int(&json, NULL, INT64_MIN);
	json_write_object(&json, NULL);
	json_write_object_end(&json);
	json_write_bool(&json, NULL, false);
	json_write_array_end(&json);
	json_write_string(&json, "absent", NULL);
	json_write_object_end(&json);
	json_write_line_end(&json);
	json_write_bool(&json, NULL, true);
	finish(&json, "{\"empty\":[],\"mixed\":[-9223372036854775808,{},false],\"absent\":null}\n"
	              "true");
}

TEST(strings_are_valid_and_hold_no_control_character)
{
	static const struct {
		const char *text, *want;
	} cases[] = {
		{ "", "\"\"" },
		{ "/café 😀", "\"/café 😀\"" },
		{ "\"\\", "\"\\\"\\\\\"" },
		{ "\n\x1b\x7f", "\"\\u000a\\u001b\\u007f\"" },
		{ "\xe2\x80\xa8", "\"\\u2028\"" },
		{ "caf\xe9!", "\"caf\xef\xbf\xbd!\"" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct json_writer json = start();
		json_write_string(&json, NULL, cases[i].text);
		finish(&json, cases[i].want);
	}
}

TEST(keys_are_escaped_and_a_nul_does_not_end_a_slice)
{
	struct json_writer json = start();
	json_write_slice(&json, "k\"", (struct slice){ "x\0y", 3 });
	finish(&json, "\"k\\\"\":\"x\\u0000y\"");
}

TEST(doubles_read_back_the_same)
{
	static const struct {
		double value;
		const char *want;
	} cases[] = {
		{ 3, "3" },          { 0.1, "0.1" },  { 0.1 + 0.2, "0.30000000000000004" },
		{ 1e300, "1e+300" }, { NAN, "null" }, { -INFINITY, "null" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct json_writer json = start();
		json_write_double(&json, NULL, cases[i].value);
		finish(&json, cases[i].want);
	}
}

TEST(microseconds_are_exact)
{
	static const struct {
		int64_t ns;
		const char *want;
	} cases[] = {
		{ 0, "0" },
		{ 2000, "2" },
		{ -7, "-0.007" },
		{ 1700000000123456789, "1700000000123456.789" },
		{ INT64_MIN, "-9223372036854775.808" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct json_writer json = start();
		json_write_micros(&json, NULL, cases[i].ns);
		finish(&json, cases[i].want);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commas_stand_between_values_and_not_between_lines),
		cmocka_unit_test(strings_are_valid_and_hold_no_control_character),
		cmocka_unit_test(keys_are_escaped_and_a_nul_does_not_end_a_slice),
		cmocka_unit_test(doubles_read_back_the_same),
		cmocka_unit_test(microseconds_are_exact),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
