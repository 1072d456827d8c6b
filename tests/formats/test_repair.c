#include "base/memory.h"
#include "formats/json/repair.h"
#include "support/unit.h"

TEST(what_producers_get_wrong_is_put_right)
{
	static const struct {
		const char *text, *repaired;
		bool loses_characters;
	} cases[] = {
		{ "[1,2, ]", "[1,2 ]", false },
		{ "[NaN,-Infinity,1e999]", "[\"NaN\",\"-Infinity\",\"1e999\"]", false },
		{ "[18446744073709551615,18446744073709551616]",
		  "[18446744073709551615,\"18446744073709551616\"]", false },
		{ "\"C:\\data\t\"", "\"C:\\\\data\\u0009\"", false },
		{ "\"\\ud83d\\ude00 ,] NaN\"", "\"\\ud83d\\ude00 ,] NaN\"", false },
		{ "\"\\ud83d!\"", "\"\ufffd!\"", true },
		{ "\"caf\xe9\"", "\"caf\ufffd\"", true },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };
		bool replaced = json_repair(&out, slice_of(cases[i].text));
		CHECK(slice_is(buffer_slice(&out), cases[i].repaired), cases[i].text);
		CHECK(replaced == cases[i].loses_characters, cases[i].text);
		buffer_free(&out);
	}
}

TEST(only_whole_spans_are_salvaged)
{
	static const struct {
		const char *text, *whole;
	} cases[] = {
		{ "{\"spans\":[{\"a\":1},{\"a\":2,\"b\":[3]", "{\"spans\":[{\"a\":1}]}" },
		{ "{\"spans\":[{\"a\":\"}", "{\"spans\":[]}" },
		{ "{\"spans\":[],\"processes\":{\"p\":{},\"q\":{",
		  "{\"spans\":[],\"processes\":{\"p\":{}}}" },
		{ "{\"traceId\":\"a\",\"id\":\"b\",\"tags\":{", "" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };
		CHECK(json_salvage(&out, slice_of(cases[i].text)), cases[i].text);
		CHECK(slice_is(buffer_slice(&out), cases[i].whole), cases[i].text);
		buffer_free(&out);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_producers_get_wrong_is_put_right),
		cmocka_unit_test(only_whole_spans_are_salvaged),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
