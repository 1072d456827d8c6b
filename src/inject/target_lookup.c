/* Finds modules and symbols in a target. */
#include "inject/target.h"
#include "wire/agent.h"

const struct mapped_module *target_module_at(const struct target *target, uint64_t address)
{
	vec_for_each(mapped, &target->modules) {
		if (address >= mapped->start && address < mapped->end)
			return mapped;
	}
	return NULL;
}

uint64_t mapped_export(const struct mapped_module *mapped, const char *name)
{
	uint64_t address = module_export(mapped->module, name);
	return address ? address + mapped->bias : 0;
}

uint64_t target_export(const struct target *target, const char *name)
{
	vec_for_each(mapped, &target->modules) {
		uint64_t address = mapped_export(mapped, name);
		if (address)
			return address;
	}
	return 0;
}

const struct mapped_module *target_agent_library(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		if (target->agent && mapped_export(mapped, WIRE_AGENT_SYMBOL) == target->agent)
			return mapped;
	}
	return NULL;
}

const struct mapped_module *target_libc(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		if (mapped_export(mapped, "__libc_start_main") &&
		    mapped_export(mapped, "__errno_location"))
			return mapped;
	}
	return NULL;
}
