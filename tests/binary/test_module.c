#include "binary/fixture.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "binary/names.h"

TEST(the_same_file_gives_the_same_module)
{
	struct module *module = open_fixture("subject-gcc-O2");
	assert_ptr_equal(module, open_fixture("./subject-gcc-O2"));
	assert_ptr_not_equal(module, open_fixture("subject-gcc-O0"));
	assert_string_equal(module_name(module)->text, "subject-gcc-O2");
	assert_false(module_is_system(module));
	assert_true(module_is_system(open_library("libc.so.6")));
}

TEST(exports_and_code_are_what_the_loader_mapped)
{
	struct module *libc = open_library("libc.so.6");
	void *handle = dlopen("libc.so.6", RTLD_LAZY);
	Dl_info info;
	assert_true(dladdr(dlsym(handle, "getpid"), &info));
	uint64_t bias = module_bias(libc, (uintptr_t)info.dli_fbase, 0);

	/* It has an old version too. */
	const void *loaded = dlsym(handle, "pthread_cond_wait");
	uint64_t address = module_export(libc, "pthread_cond_wait");
	assert_int_equal(address + bias, (uintptr_t)loaded);
	assert_memory_equal(module_code(libc, address).data, loaded, 16);
	assert_int_equal(module_code(libc, module_export(libc, "environ")).length, 0);
	assert_int_equal(module_export(libc, "strlen"), 0); /* an IFUNC */
	assert_int_equal(module_export(libc, "no_such_function"), 0);
}

TEST(a_program_at_a_fixed_address_has_no_bias)
{
	assert_int_equal(module_bias(open_fixture("hazards-fixed"), 0x401000, 0x1000), 0);
}

TEST(imports_are_not_exports)
{
	struct module *module = open_fixture("subject-gcc-O2");
	assert_true(module_imports(module, "puts"));
	assert_false(module_imports(module, "main"));
	assert_int_equal(module_export(module, "puts"), 0);
}

TEST(the_most_natural_alias_names_a_function)
{
	static const char *const names[] = { "read", "_exit", "free", "select", "send" };
	struct module *libc = open_library("libc.so.6");
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		assert_string_equal(
			module_function_at(libc, module_export(libc, names[i]))->name->text,
			names[i]);
}

TEST(names_lose_their_mangling_and_suffixes)
{
	static const char *const cases[][2] = {
		{ "parse.isra.0", "parse" },
		{ "parse.constprop.0.isra.0.cold", "parse" },
		{ "parse.lto_priv.3", "parse" },
		{ "read@@GLIBC_2.2.5", "read" },
		{ "runtime.main", "runtime.main" },
		{ "_ZN4shop4Cart3addEij.part.0", "shop::Cart::add" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_4shop4cart3add", "shop::cart::add" },
		{ "_Zbroken", "_Zbroken" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_string_equal(name_readable(cases[i][0])->text, cases[i][1]);
}

TEST(stripped_functions_keep_their_bounds)
{
	const struct function *named = function_named(open_fixture("subject-gcc-O2"), "integers");
	const struct function *bare = module_function_at(open_fixture("stripped"), named->end - 1);
	char name[64];
	snprintf(name, sizeof(name), "stripped+0x%" PRIx64, named->start);
	assert_string_equal(bare->name->text, name);
	assert_int_equal(bare->start, named->start);
	assert_int_equal(bare->end, named->end);
}

TEST(a_cold_part_belongs_to_its_whole)
{
	struct module *modules[] = { open_fixture("subject-gcc-O2"), open_fixture("stripped") };
	uint64_t whole = function_named(modules[0], "has_cold_part")->start;
	for (size_t i = 0; i < ARRAY_LEN(modules); i++) {
		size_t count, parts = 0;
		const struct function *functions = module_functions(modules[i], &count);
		for (size_t j = 0; j < count; j++) {
			if (functions[j].whole == &functions[j])
				continue;
			assert_int_equal(functions[j].whole->start, whole);
			parts++;
		}
		assert_int_equal(parts, 1);
	}
}

TEST(a_debug_link_is_followed_only_to_the_right_file)
{
	assert_non_null(find_function(open_fixture("linked"), "integers"));
	assert_null(find_function(open_fixture("stale/linked"), "integers"));
}

TEST(a_build_id_is_looked_up_under_the_targets_root)
{
	assert_non_null(
		find_function(open_path(FIXTURES "/root/program", FIXTURES "/root"), "integers"));
	assert_null(find_function(open_fixture("stripped"), "integers"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_file_gives_the_same_module),
		cmocka_unit_test(exports_and_code_are_what_the_loader_mapped),
		cmocka_unit_test(a_program_at_a_fixed_address_has_no_bias),
		cmocka_unit_test(imports_are_not_exports),
		cmocka_unit_test(the_most_natural_alias_names_a_function),
		cmocka_unit_test(names_lose_their_mangling_and_suffixes),
		cmocka_unit_test(stripped_functions_keep_their_bounds),
		cmocka_unit_test(a_cold_part_belongs_to_its_whole),
		cmocka_unit_test(a_debug_link_is_followed_only_to_the_right_file),
		cmocka_unit_test(a_build_id_is_looked_up_under_the_targets_root),
	};
	return cmocka_run_group_tests(tests, fixture_setup, fixture_teardown);
}
