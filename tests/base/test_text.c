#include "support/unit.h"

#include "base/memory.h"
#include "base/symbol.h"
#include "base/text.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The limits of each length are those of RFC 3629, section 4. */
TEST(only_well_formed_characters_decode)
{
	static const struct {
		const char *name, *bytes;
		size_t length;
		uint32_t code_point;
	} cases[] = {
		{ "the last of one byte", "\x7f", 1, 0x7f },
		{ "the first of two", "\xc2\x80", 2, 0x80 },
		{ "the last of two", "\xdf\xbf", 2, 0x7ff },
		{ "the first of three", "\xe0\xa0\x80", 3, 0x800 },
		{ "the first of four", "\xf0\x90\x80\x80", 4, 0x10000 },
		{ "the last of all", "\xf4\x8f\xbf\xbf", 4, 0x10ffff },
		{ "nothing", "", 0, 0 },
		{ "a lone continuation", "\x80", 0, 0 },
		{ "a slash in two bytes", "\xc0\xaf", 0, 0 },
		{ "too long by a byte", "\xe0\x9f\xbf", 0, 0 },
		{ "the first surrogate", "\xed\xa0\x80", 0, 0 },
		{ "the last surrogate", "\xed\xbf\xbf", 0, 0 },
		{ "beyond Unicode", "\xf4\x90\x80\x80", 0, 0 },
		{ "cut short", "\xe2\x82", 0, 0 },
		{ "interrupted", "\xe2\x82x", 0, 0 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		uint32_t code_point = 0;
		size_t length = utf8_decode(slice_of(cases[i].bytes), &code_point);
		CHECK(length == cases[i].length, cases[i].name);
		CHECK(code_point == cases[i].code_point, cases[i].name);
	}
}

/* ASCII is checked a word at a time. */
TEST(an_invalid_byte_is_found_at_every_offset)
{
	char text[] = "twenty-six bytes of ASCII.";
	assert_true(utf8_is_valid(slice_of(text)));
	for (size_t i = 0; text[i]; i++) {
		text[i] = '\xff';
		assert_false(utf8_is_valid(slice_of(text)));
		text[i] = 'x';
	}
}

TEST(repair_replaces_each_invalid_byte)
{
	static const struct {
		const char *text, *want;
	} cases[] = {
		{ "", "" },
		{ "café €", "café €" },
		{ "caf\xe9 noir", "caf" REPLACEMENT " noir" },
		{ "\xff€", REPLACEMENT "€" },
		{ "cut \xe2\x82", "cut " REPLACEMENT REPLACEMENT },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };
		utf8_repair(&out, slice_of(cases[i].text));
		assert_string_equal(buffer_slice(&out).data, cases[i].want);
		buffer_free(&out);
	}
}

TEST(truncation_ends_between_characters)
{
	static const size_t length_by_limit[] = { 0, 1, 1, 1, 4, 4, 6, 6 };
	for (size_t limit = 0; limit < ARRAY_LEN(length_by_limit); limit++)
		assert_int_equal(utf8_truncate(slice_of("x€é"), limit).length,
		                 length_by_limit[limit]);
}

TEST(escaping_spells_out_what_a_terminal_would_act_on)
{
	static const struct {
		const char *text, *want;
	} cases[] = {
		{ "GET /café 日本", "GET /café 日本" },
		{ "\x1b[2J", "\\x1b[2J" },
		{ "one\r\ntwo\t", "one\\x0d\\x0atwo\\x09" },
		{ "\x7f", "\\x7f" },
		{ "\xc2\x9b", "\\u009b" },
		{ "\xe2\x80\xa8", "\\u2028" },
		{ "\xe2\x80\xaetxt\xe2\x80\xac", "\\u202etxt\\u202c" },
		{ "\xe2\x81\xa6x\xe2\x81\xa9", "\\u2066x\\u2069" },
		{ "\x9b\xff", "\\x9b\\xff" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };
		text_escape(&out, slice_of(cases[i].text));
		assert_string_equal(buffer_slice(&out).data, cases[i].want);
		buffer_free(&out);
	}
}

TEST(a_printed_argument_cannot_forge_a_line)
{
	char written[64] = "";
	FILE *out = fmemopen(written, sizeof(written), "w");
	text_print(out, "%c", '\0');
	text_print_line(out, "span %s", "x\nerror: forged");
	fclose(out);
	assert_string_equal(written, "\\x00span x\\x0aerror: forged\n");
}

TEST(a_name_matches_itself_or_a_shell_pattern)
{
	assert_true(name_matches("GET *", "GET /users/42"));
	assert_true(name_matches("db-[12]", "db-2"));
	assert_true(name_matches("/users/[id]", "/users/[id]"));
	assert_false(name_matches("db", "db-2"));
	assert_false(name_matches("get *", "GET /"));
}

TEST(equal_text_is_one_symbol)
{
	const struct symbol *symbol = symbol_intern((struct slice){ "checkout", 5 });
	assert_string_equal(symbol->text, "check");
	assert_ptr_equal(symbol, SYMBOL("check"));
	assert_ptr_equal(symbol, symbol_with_hash(symbol->hash));
	assert_ptr_not_equal(symbol, SYMBOL("checkout"));
	assert_ptr_equal(symbol_of("caf\xe9"), symbol_of("caf" REPLACEMENT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_well_formed_characters_decode),
		cmocka_unit_test(an_invalid_byte_is_found_at_every_offset),
		cmocka_unit_test(repair_replaces_each_invalid_byte),
		cmocka_unit_test(truncation_ends_between_characters),
		cmocka_unit_test(escaping_spells_out_what_a_terminal_would_act_on),
		cmocka_unit_test(a_printed_argument_cannot_forge_a_line),
		cmocka_unit_test(a_name_matches_itself_or_a_shell_pattern),
		cmocka_unit_test(equal_text_is_one_symbol),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
