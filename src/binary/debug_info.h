/* A module's DWARF, from its own file or a separate one, looked up by address. */
#pragma once

#include <elfutils/libdw.h>

#include "binary/state.h"

/* False if nothing describes the address. */
bool debug_info_unit_at(struct module *module, uint64_t address, Dwarf_Die *out);
bool debug_info_function_at(struct module *module, uint64_t address, Dwarf_Die *out);

void debug_info_free(struct debug_info *info); /* accepts NULL */
