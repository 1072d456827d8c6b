#include "node/outside/stacks/ownership.h"

#include <gelf.h>

#include "binary/sites.h"
#include "checkup/program.h"

/* The linker puts the C library behind all else, and takes from it first what the entry point
 * calls. That holds without symbols too. */
static uint64_t find_libc(struct module *program, uint64_t entry)
{
	size_t count;
	const struct function *functions = module_functions(program, &count);
	for (size_t i = 0; i < count; i++) {
		if (functions[i].name == SYMBOL("__libc_start_main"))
			return functions[i].start;
	}
	const struct function *start = module_function_at(program, entry);
	const struct call_site *sites = start ? sites_in(program, start, &count) : NULL;
	return sites && count == 1 && !sites->is_tail ? sites->target : 0;
}

struct ownership ownership_of(const struct target *target)
{
	struct module *program = target->modules.items[0].module;
	GElf_Ehdr header = { 0 };
	gelf_getehdr(module_elf(program), &header);
	struct ownership ownership = { program, header.e_entry,
		                       .is_go = program_go_module(target) };
	if (!ownership.is_go && program_is_static(program))
		ownership.libc_start = find_libc(program, header.e_entry);
	return ownership;
}

/* "net/http.(*conn).serve" */
static bool is_of_go_itself(struct slice name)
{
	static const char *const packages[] = {
		"archive", "bufio",    "bytes",    "cmp",     "compress", "container", "context",
		"crypto",  "database", "encoding", "errors",  "fmt",      "go",        "hash",
		"html",    "image",    "internal", "io",      "iter",     "log",       "maps",
		"math",    "mime",     "net",      "os",      "path",     "reflect",   "regexp",
		"runtime", "slices",   "sort",     "strconv", "strings",  "sync",      "syscall",
		"text",    "time",     "unicode",  "unique",  "vendor",   "weak",
	};
	size_t length = 0;
	while (length < name.length && name.data[length] != '.' && name.data[length] != '/')
		length++;
	bool is_host = length < name.length && name.data[length] == '.' &&
	               memchr(name.data, '/', strcspn(name.data, "[(")); /* "go.uber.org/zap" */
	for (size_t i = 0; i < ARRAY_LEN(packages) && !is_host; i++) {
		if (slice_is(slice_range(name, 0, length), packages[i]))
			return true;
	}
	return length == name.length; /* the runtime's assembly has no package */
}

/* The C library's cold parts lie apart from the rest, and mostly have names that C reserves. */
static bool is_of_libc(const struct ownership *ownership, const struct function *function)
{
	return function->start >= ownership->libc_start || function->name->text[0] == '_';
}

bool ownership_covers(const struct ownership *ownership, struct code code)
{
	if (!code_is_own(code))
		return false;
	if (code.module != ownership->program)
		return true;
	if (ownership->is_go)
		return !is_of_go_itself(symbol_slice(code.function->name));
	return code.function->start != ownership->entry &&
	       !(ownership->libc_start && is_of_libc(ownership, code.function));
}
