/* What lies at an address in a process, and whether the engineer can change it. */
#pragma once

#include "inject/target.h"

struct code {
	struct module *module;
	const struct function *function; /* whole; NULL if the address is in none */
	uint64_t address;                /* the module's own */
};

struct code code_at(const struct target *target, uint64_t address);
bool function_is_own(struct module *module, const struct function *function);
/* What a call leads to, if that is a library's: by the name that the program knows, which the
 * library's inner functions rarely have. `caller` lies within the call. NULL otherwise. */
const struct symbol *code_library_call(struct code caller, struct code callee);

static inline bool code_is_own(struct code code)
{
	return code.function && function_is_own(code.module, code.function);
}
