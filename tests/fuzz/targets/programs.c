/* What is read of a traced program: ELF files, DWARF expressions, seccomp filters, perf maps. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "binary/debug_file.h"
#include "binary/sites.h"
#include "checkup/filter.h"
#include "fuzz/target.h"
#include "inject/expression.h"
#include "node/outside/stacks/jit_names.h"
#include "node/outside/stacks/perf_map.h"

#define OPERATIONS_MAX 64
#define READABLE_BYTES 0x10000

STAND_IN(const struct elf_file *, debug_file_of, struct module *module UNUSED)
{
	return NULL;
}

STAND_IN(bool, debug_file_open, const struct module *module UNUSED, struct slice build_id UNUSED,
         const char *path UNUSED, struct elf_file *out UNUSED)
{
	return false;
}

static void check_function(struct module *module, const struct function *function)
{
	assert(function->start < function->end && function->whole->whole == function->whole);
	size_t count = 0;
	const struct call_site *sites = sites_in(module, function, &count);
	for (size_t i = 0; i < count; i++) {
		struct window window = sites[i].window;
		assert(window.obstacle ||
		       window.length <= module_code(module, window.start).length);
		source_at(module, sites[i].address);
	}
	site_of_entry(module, function);
	source_of_function(module, function);
	source_signature(module, function);
}

/* Symbols, .eh_frame, exception tables, machine code and DWARF. */
bool fuzz_elf(struct slice input)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	ssize_t written = write(fd, input.data, input.length);
	assert(written == (ssize_t)input.length);
	struct module_cache *cache = module_cache_new();
	struct module *module = NULL;
	size_t function_count = 0;
	if (!module_open(cache, fd, "/input", "", &module, &(struct error){ 0 })) {
		const struct function *functions = module_functions(module, &function_count);
		for (size_t i = 0; i < function_count; i++)
			check_function(module, &functions[i]);
		module_export(module, "serve");
		module_imports(module, "read");
		sites_census(module);
	}
	module_cache_free(cache);
	return function_count > 0;
}

static bool read_memory(const void *memory UNUSED, uint64_t address, void *out, size_t size)
{
	memset(out, (uint8_t)address, size);
	return address < READABLE_BYTES;
}

/* libdw decodes the operations, so the input has them decoded: atom:1 number:8 number2:1. */
bool fuzz_dwarf_expression(struct slice input)
{
	Dwarf_Op operations[OPERATIONS_MAX];
	size_t count = 0;
	for (; input.length && count < OPERATIONS_MAX; count++) {
		operations[count].atom = fuzz_take(&input, 1);
		operations[count].number = fuzz_take(&input, 8);
		operations[count].number2 = fuzz_take(&input, 1);
	}
	struct frame_registers registers = { .known = ~UINT32_C(1) };
	struct expression_context context = { &registers, .cfa = 0x100, .read = read_memory };
	uint64_t value = 0;
	bool has_value = expression_value(&context, operations, count, &value);
	bool has_content = expression_content(&context, operations, count, &value);
	assert(has_value || !has_content);
	return has_value;
}

bool fuzz_seccomp_filter(struct slice input)
{
	size_t length = input.length / sizeof(struct sock_filter);
	struct filter filter = { memory_duplicate(input.data, length, sizeof(*filter.code)),
		                 length };
	uint32_t action = filter_run(&filter, &(struct seccomp_data){ .nr = 1, .args = { 2, 3 } });
	free(filter.code);
	return action == SECCOMP_RET_ALLOW;
}

static const char *name_or_none(const struct perf_map *map, uint64_t address)
{
	return perf_map_name(map, address) ?: "";
}

/* It must not matter where a read ends. */
bool fuzz_perf_map(struct slice input)
{
	struct perf_map whole = { 0 }, halved = { 0 };
	perf_map_add_text(&whole, input);
	perf_map_add_text(&halved, slice_range(input, 0, input.length / 2));
	perf_map_add_text(&halved, slice_range(input, input.length / 2, input.length));
	assert(whole.bad_lines == halved.bad_lines && whole.entries.count == halved.entries.count);

	char *text = fuzz_string(input);
	for (const char *line = text; line; line = *line ? strchr(line + 1, '\n') : NULL) {
		uint64_t address = strtoull(line, NULL, 16);
		struct slice name = slice_of(name_or_none(&whole, address));
		assert(utf8_is_valid(name) && slice_is(name, name_or_none(&halved, address)));
		assert(!name.length || jit_name_parse(name).name);
	}
	bool is_sound = whole.entries.count && !whole.bad_lines;
	free(text);
	perf_map_free(&whole);
	perf_map_free(&halved);
	return is_sound;
}
