/* Damaged files give an error or a smaller answer. */
#include "binary/fixture.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/map.h"
#include "binary/source.h"

#define FILE_BYTES_MAX (1 << 16)
#define ROUNDS 1000
#define BYTES_PER_ROUND 40

struct image {
	char bytes[FILE_BYTES_MAX];
	size_t length;
};

static struct image load(const char *path)
{
	struct image image;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	image.length = read(fd, image.bytes, sizeof(image.bytes));
	assert_in_range(image.length, 1, sizeof(image.bytes) - 1);
	close(fd);
	return image;
}

static void ask_about(struct module *module, const struct function *function)
{
	size_t count;
	const struct call_site *sites = sites_in(module, function, &count);
	for (size_t i = 0; i < count; i++) {
		struct window window = sites[i].window;
		assert_true(window.obstacle ||
		            window.length <= module_code(module, window.start).length);
		source_at(module, sites[i].address);
	}
	assert_true(function->start < function->end);
	assert_ptr_equal(function->whole->whole, function->whole);
	site_of_entry(module, function);
	source_of_function(module, function);
	source_signature(module, function);
}

/* Returns the number of calls in it, or an error. */
static long ask_everything(const struct image *image, struct error *err)
{
	int fd = memfd_create("damaged", MFD_CLOEXEC);
	assert_int_equal(write(fd, image->bytes, image->length), image->length);
	struct module_cache *cache = module_cache_new();
	struct module *module;
	long result = module_open(cache, fd, "/damaged", "", &module, err);
	if (result == 0) {
		size_t count;
		const struct function *functions = module_functions(module, &count);
		for (size_t i = 0; i < count; i++)
			ask_about(module, &functions[i]);
		module_export(module, "main");
		result = sites_census(module).total;
	}
	module_cache_free(cache);
	return result;
}

TEST(another_kind_of_file_is_an_error)
{
	struct error err;
	struct image image = { "#!/bin/sh\n", 10 };
	assert_int_equal(ask_everything(&image, &err), -ENOEXEC);
	assert_string_equal(err.message, "/damaged: it is not an ELF file");
}

TEST(another_machines_code_has_no_sites)
{
	struct error err;
	struct image image = load(FIXTURES "/subject-gcc-O2");
	assert_true(ask_everything(&image, &err) > 0);
	image.bytes[offsetof(Elf64_Ehdr, e_machine)] = (char)EM_AARCH64;
	assert_int_equal(ask_everything(&image, &err), 0);
}

TEST(a_file_may_end_anywhere)
{
	struct error err;
	struct image image = load(FIXTURES "/subject-gcc-O2");
	long calls = ask_everything(&image, &err);
	for (; image.length; image.length -= MIN(image.length, 61))
		assert_true(ask_everything(&image, &err) <= calls);
}

TEST(any_bytes_may_be_wrong)
{
	static const char *const paths[] = { FIXTURES "/subject-gcc-O2",
		                             FIXTURES "/classes-clang-O0",
		                             FIXTURES "/hazards-fixed" };
	for (uint64_t round = 0; round < ROUNDS; round++) {
		struct error err;
		struct image image = load(paths[round % ARRAY_LEN(paths)]);
		for (uint64_t i = 0; i < BYTES_PER_ROUND; i++) {
			uint64_t random = hash_pair(round, i);
			image.bytes[(random >> 8) % image.length] = (char)random;
		}
		long result = ask_everything(&image, &err);
		assert_true(result >= 0 || result == -ENOEXEC);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(another_kind_of_file_is_an_error),
		cmocka_unit_test(another_machines_code_has_no_sites),
		cmocka_unit_test(a_file_may_end_anywhere),
		cmocka_unit_test(any_bytes_may_be_wrong),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
