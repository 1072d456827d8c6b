#include <string.h>

#include "base/memory.h"
#include "support/unit.h"
#include "wire/traceparent.h"

#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define PARENT "00f067aa0ba902b7"
#define IDS "-" TRACE "-" PARENT "-"
#define VALID "00" IDS "01"

TEST(valid_headers_are_passed_on_as_version_0)
{
	static const struct {
		const char *name, *received, *sent;
	} cases[] = {
		{ "plain", VALID, VALID },
		{ "not sampled", "00" IDS "00", "00" IDS "00" },
		{ "blanks around it", " \t" VALID "\t ", VALID },
		{ "unknown flags", "00" IDS "ff", "00" IDS "03" },
		{ "a later version", "cc" IDS "01", VALID },
		{ "a later version with more fields", "cc" IDS "01-more", VALID },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct traceparent value;
		char sent[TRACEPARENT_LENGTH + 1];
		CHECK(traceparent_parse(cases[i].received, &value), cases[i].name);
		CHECK(value.trace.high == 0x4bf92f3577b34da6, cases[i].name);
		CHECK(value.parent == 0x00f067aa0ba902b7, cases[i].name);
		traceparent_format(value, sent);
		CHECK(strcmp(sent, cases[i].sent) == 0, cases[i].name);
	}
}

TEST(invalid_headers_are_refused)
{
	static const char *const headers[] = {
		"ff" IDS "01",
		"0" IDS "01",
		"00" IDS "0g",
		"00-00000000000000000000000000000000-" PARENT "-01",
		"00-" TRACE "-0000000000000000-01",
		"00-4BF92F3577B34DA6A3CE929D0E0E4736-" PARENT "-01",
		"00_" TRACE "_" PARENT "_01",
		VALID "0",
		VALID "-more",
		VALID "," VALID,
		"cc" IDS "01more",
		"cc" IDS "01-more," VALID,
	};
	for (size_t i = 0; i < ARRAY_LEN(headers); i++)
		CHECK(!traceparent_parse(headers[i], &(struct traceparent){ 0 }), headers[i]);
}

/* Each is on the heap, where the sanitizer would see a read past its end. */
TEST(a_header_cut_anywhere_is_refused)
{
	for (size_t length = 0; length < TRACEPARENT_LENGTH; length++) {
		char *cut = strndup(VALID, length);
		CHECK(!traceparent_parse(cut, &(struct traceparent){ 0 }), cut);
		free(cut);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(valid_headers_are_passed_on_as_version_0),
		cmocka_unit_test(invalid_headers_are_refused),
		cmocka_unit_test(a_header_cut_anywhere_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
