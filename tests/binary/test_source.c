#include "binary/fixture.h"

#include <stdio.h>

#include "base/buffer.h"
#include "binary/source.h"

static const char *const c_programs[] = {
	"subject-gcc-O0",     "subject-gcc-O2",       "subject-clang-O0", "subject-clang-O2",
	"subject-gcc-dwarf4", "subject-clang-dwarf4", "linked",
};
static const char *const cxx_programs[] = {
	"classes-gcc-O0",
	"classes-gcc-O2",
	"classes-clang-O0",
	"classes-clang-O2",
};

static void print_parameter(struct buffer *out, struct parameter parameter)
{
	if (parameter.name)
		buffer_printf(out, "%s:%c%d%s", parameter.name->text,
		              parameter.is_signed ? 's' : 'u', parameter.bytes,
		              parameter.is_guess ? "?" : "");
	else
		buffer_append_char(out, '-');
}

/* `expected` has a word for each register, and one for the result. */
static void check_function(struct module *module, const struct function *function,
                           const char *expected)
{
	struct signature signature = source_signature(module, function);
	struct buffer text = { 0 };
	for (size_t i = 0; i < PARAMETER_REGISTERS; i++) {
		print_parameter(&text, signature.arguments[i]);
		buffer_append_char(&text, ' ');
	}
	print_parameter(&text, signature.result);
	if (!slice_is(buffer_slice(&text), expected))
		fail_msg("%s: %s: %s", module_name(module)->text, function->name->text, text.data);
	buffer_free(&text);
}

static void check_in(const char *program, const char *name, const char *expected)
{
	struct module *module = open_fixture(program);
	check_function(module, function_named(module, name), expected);
}

static void check_c(const char *name, const char *expected)
{
	for (size_t i = 0; i < ARRAY_LEN(c_programs); i++)
		check_in(c_programs[i], name, expected);
}

static void check_cxx(const char *name, const char *expected)
{
	for (size_t i = 0; i < ARRAY_LEN(cxx_programs); i++)
		check_in(cxx_programs[i], name, expected);
}

static void check_guess(const char *name, const char *expected)
{
	struct module *stripped = open_fixture("stripped");
	uint64_t start = function_named(open_fixture("subject-gcc-O2"), name)->start;
	check_function(stripped, module_function_at(stripped, start), expected);
}

TEST(integers_have_names_sizes_and_signs)
{
	check_c("integers", "count:s4 flags:u1 - size:u8 is_on:u1 direction:s4 return:s4");
	check_c("inlines", "- - - - - - -");
}

TEST(floats_take_no_integer_register)
{
	check_c("among_floats", "first:s4 second:s2 - - - - -");
}

TEST(structs_take_registers_or_the_stack)
{
	check_c("among_structs", "- - third:s4 - fifth:s4 sixth:s4 -");
	check_c("returns_large", "- second:s4 - - - - -");
}

TEST(an_optimiser_may_drop_a_parameter)
{
	check_in("subject-gcc-O0", "loses_parameter", "unused:s4 kept:s4 - - - - return:s8");
	check_in("subject-gcc-O2", "loses_parameter", "kept:s4 - - - - - return:s8");
	check_in("subject-clang-O2", "loses_parameter", "kept:s4 - - - - - return:s8");
}

TEST(cxx_has_hidden_parameters)
{
	check_cxx("shop::Cart::add", "- price:s4 count:u4 - - - return:s8");
	check_cxx("shop::Cart::checkout", "- - discount:s4 - - - -");
	check_cxx("shop::hand_over", "- second:s4 - - - - -");
	check_cxx("shop::twice<short>", "value:s2 - - - - - return:s2");
}

TEST(without_dwarf_the_registers_that_are_read_are_guessed)
{
	check_guess("skips_register", "arg0:s4? - arg2:s8? - - - return:s4?");
	check_guess("loses_parameter", "arg0:s4? - - - - - return:s4?");
	check_guess("passes_on",
	            "arg0:s8? arg1:s8? arg2:s8? arg3:s8? arg4:s8? arg5:s8? return:s4?");
	check_guess("passes_one_on", "arg0:s8? - - - - - return:s4?");
	check_in("subject-gcc-lines", "skips_register", "arg0:s4? - arg2:s8? - - - return:s4?");
}

static void check_line(struct source_line line, const char *text)
{
	assert_non_null(line.file);
	FILE *file = fopen(line.file->text, "r");
	CHECK(file, line.file->text);
	char found[256] = "";
	for (uint32_t i = 0; i < line.line; i++)
		assert_non_null(fgets(found, sizeof(found), file));
	fclose(file);
	CHECK(strstr(found, text), found);
}

TEST(a_function_is_where_it_is_defined)
{
	for (size_t i = 0; i < ARRAY_LEN(c_programs); i++) {
		struct module *module = open_fixture(c_programs[i]);
		check_line(source_of_function(module, function_named(module, "inlines")),
		           "void inlines(");
	}
	for (size_t i = 0; i < ARRAY_LEN(cxx_programs); i++) {
		struct module *module = open_fixture(cxx_programs[i]);
		check_line(source_of_function(module, function_named(module, "shop::Cart::add")),
		           "Cart::add(");
	}
}

TEST(inlined_functions_come_outermost_first)
{
	for (size_t i = 0; i < ARRAY_LEN(c_programs); i++) {
		struct module *module = open_fixture(c_programs[i]);
		struct source_place place =
			source_at(module, last_site(module, "inlines")->address);
		check_line(place.line, "the inlined call");
		assert_int_equal(place.inlined_count, 2);
		assert_string_equal(place.inlined[0]->text, "outer");
		assert_string_equal(place.inlined[1]->text, "inner");
	}
}

TEST(within_the_standard_library_the_line_is_the_programs_own)
{
	static const char *const programs[] = { "classes-gcc-O2", "classes-clang-O2" };
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		struct module *module = open_fixture(programs[i]);
		struct source_place place =
			source_at(module, last_site(module, "shop::measure")->address);
		check_line(place.line, "the library's call");
		assert_int_equal(place.inlined_count, 1);
		CHECK(strstr(place.inlined[0]->text, "basic_string_view"), programs[i]);
	}
}

TEST(stripped_code_has_no_source)
{
	struct module *module = open_fixture("stripped");
	uint64_t address = function_named(open_fixture("subject-gcc-O2"), "inlines")->start;
	assert_null(source_at(module, address).line.file);
	assert_null(source_of_function(module, module_function_at(module, address)).file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_have_names_sizes_and_signs),
		cmocka_unit_test(floats_take_no_integer_register),
		cmocka_unit_test(structs_take_registers_or_the_stack),
		cmocka_unit_test(an_optimiser_may_drop_a_parameter),
		cmocka_unit_test(cxx_has_hidden_parameters),
		cmocka_unit_test(without_dwarf_the_registers_that_are_read_are_guessed),
		cmocka_unit_test(a_function_is_where_it_is_defined),
		cmocka_unit_test(inlined_functions_come_outermost_first),
		cmocka_unit_test(within_the_standard_library_the_line_is_the_programs_own),
		cmocka_unit_test(stripped_code_has_no_source),
	};
	return cmocka_run_group_tests(tests, fixture_setup, fixture_teardown);
}
