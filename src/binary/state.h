/* What a module holds, for this folder alone. Each part is filled in when it is first needed. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/map.h"
#include "binary/file.h"
#include "binary/frames.h"
#include "binary/module.h"

struct module {
	struct elf_file file;
	struct stat identity;
	const char *path, *root;
	const struct symbol *name;
	struct arena arena;

	bool has_sought_debug_file;
	struct elf_file debug_file;

	bool has_dynamic_symbols;
	struct map dynamic_symbols; /* (a name's hash, whether it is defined) to its index */

	bool has_slots;
	struct map slots; /* (an address in the GOT, its kind) to a dynamic symbol's index */

	bool has_functions;
	VEC(struct function) functions;
	frame_list frames;

	struct survey *survey;
	struct debug_info *debug_info;
};

/* Whether its instructions can be decoded. If not, it has functions but no sites. */
bool module_is_decodable(const struct module *module);
/* Whether the address is in a PLT, whose stubs only jump on to other modules. */
bool module_is_stub(const struct module *module, uint64_t address);
bool section_is_stubs(const struct section *section);
struct slice function_code(const struct module *module, const struct function *function);
