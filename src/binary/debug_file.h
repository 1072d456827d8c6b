/* Finds the separate files that hold a module's symbols and DWARF, on disk alone. */
#pragma once

#include "binary/state.h"

/* By build id, else by .gnu_debuglink; or NULL. The module owns it. */
const struct elf_file *debug_file_of(struct module *module);
/* Opens the file with this build id: at `path`, if there is one, or under /usr/lib/debug. */
bool debug_file_open(const struct module *module, struct slice build_id, const char *path,
                     struct elf_file *out);
