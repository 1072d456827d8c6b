#include "node/native/code.h"

#include "binary/sites.h"
#include "wire/agent.h"

struct code code_at(const struct target *target, uint64_t address)
{
	const struct mapped_module *mapped = target_module_at(target, address);
	if (!mapped)
		return (struct code){ 0 };
	const struct function *part = module_function_at(mapped->module, address - mapped->bias);
	return (struct code){ mapped->module, part ? part->whole : NULL, address - mapped->bias };
}

/* Templates put these into the program, but they are no more its own than the C library is. */
static bool is_standard_library(const struct symbol *name)
{
	static const char *const prefixes[] = { "std::", "__gnu_cxx::", "core::", "alloc::",
		                                "hashbrown::" };
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
		if (slice_starts_with(symbol_slice(name), prefixes[i]))
			return true;
	}
	return false;
}

bool function_is_own(struct module *module, const struct function *function)
{
	return !is_standard_library(function->name) && !module_is_system(module) &&
	       !module_export(module, WIRE_AGENT_SYMBOL);
}

const struct symbol *code_library_call(struct code caller, struct code callee)
{
	if (!caller.module || !callee.module || code_is_own(callee))
		return NULL;
	const struct call_site *site = site_returning_to(caller.module, caller.address + 1);
	if (site && site->import)
		return site->import;
	return callee.function ? callee.function->name : NULL;
}
