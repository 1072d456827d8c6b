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

static inline bool code_is_own(struct code code)
{
	return code.function && function_is_own(code.module, code.function);
}
