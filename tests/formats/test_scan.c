#include "base/map.h"
#include "base/memory.h"
#include "formats/json/prune.h"
#include "formats/json/scan.h"
#include "support/unit.h"

#define TEXT_BYTES 400

typedef enum json_scan_stop scanner(struct json_scan *scan, struct slice text);

/* The definition, a byte at a time: the offset after the closing bracket, or 0. */
static size_t end_by_bytes(struct slice text)
{
	int depth = 0;
	bool in_string = false;
	bool escaped = false;
	for (size_t i = 0; i < text.length; i++) {
		char byte = text.data[i];
		in_string ^= byte == '"' && !escaped;
		escaped = byte == '\\' && !escaped;
		if (!in_string)
			depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
		if (!depth)
			return i + 1;
	}
	return 0;
}

/* Hands the text over `step` bytes at a time, as a pipe might. */
static size_t end_by_scan(scanner *scan_text, struct slice text, size_t step)
{
	struct json_scan scan = { 0 };
	for (size_t length = step;;) {
		enum json_scan_stop stop =
			scan_text(&scan, slice_range(text, 0, MIN(length, text.length)));
		if (stop == JSON_SCAN_CLOSED)
			return scan.offset;
		if (stop == JSON_SCAN_STARVED && length >= text.length)
			return 0;
		length += stop == JSON_SCAN_STARVED ? step : 0;
	}
}

TEST(both_scans_follow_the_definition)
{
	static const char alphabet[] = "\"\\\\[]{}\naaaa;\xdb";
	char bytes[TEXT_BYTES + JSON_SCAN_BLOCK] = "[[[";
	struct slice text = { bytes, TEXT_BYTES };
	for (uint64_t seed = 0; seed < 20000; seed++) {
		for (size_t i = strlen("[[["); i < sizeof(bytes); i++)
			bytes[i] = alphabet[hash_pair(seed, i) % strlen(alphabet)];
		size_t step = 1 + seed % TEXT_BYTES;
		assert_int_equal(end_by_scan(json_scan, text, step), end_by_bytes(text));
		assert_int_equal(end_by_scan(json_scan_portable, text, step), end_by_bytes(text));
	}
}

TEST(only_whole_logs_are_pruned)
{
	static const struct {
		const char text[2 * JSON_SCAN_BLOCK + 32];
		const char *pruned;
	} cases[] = {
		{ "{\"a\":1,\"logs\":[{\"timestamp\":\"]\"}],\"logs\":[{\"timestamp\":[]}]}",
		  "{\"a\":1,\"logs\":[],\"logs\":[]}" },
		{ "{\"a\":1,\"logs\":[\"of another kind\"]}", "" },
		{ "{\"a\":\",\\\"logs\\\":[{\\\"timestamp\\\":1}]\"}", "" },
		{ "{\"a\":1,\"logs\":[{\"timestamp\":1}}", "" },
		{ "{\"a\":1,\"logs\":[{\"timestamp\":1", "" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };
		bool is_pruned = json_prune_logs(&out, slice_of(cases[i].text));
		CHECK(slice_is(buffer_slice(&out), cases[i].pruned), cases[i].text);
		CHECK(is_pruned == (out.length > 0), cases[i].text);
		buffer_free(&out);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_scans_follow_the_definition),
		cmocka_unit_test(only_whole_logs_are_pruned),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
