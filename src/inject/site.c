#include "inject/site.h"

#include "binary/sites.h"

const char *site_kind_name(enum wire_slot_kind kind)
{
	if (kind == WIRE_SLOT_HOOK)
		return "hook";
	return kind == WIRE_SLOT_ENTRY ? "entry" : "call";
}

const char *site_hook_name(enum wire_hook hook)
{
#define HOOK_NAME(name) #name,
	static const char *const names[] = { WIRE_HOOKS(HOOK_NAME) };
	return hook < ARRAY_LEN(names) ? names[hook] : NULL;
}

static const struct symbol *function_name_at(struct module *module, uint64_t address)
{
	const struct function *part = module_function_at(module, address);
	return part ? part->whole->name : NULL;
}

static const struct symbol *callee_name(struct module *module, uint64_t return_address)
{
	const struct call_site *call = site_returning_to(module, return_address);
	if (!call)
		return NULL;
	return call->target ? function_name_at(module, call->target) : call->import;
}

struct site site_describe(const struct target *target, const struct wire_slot *slot)
{
	struct site site = { .kind = slot->kind, .address = slot->address };
	const struct mapped_module *mapped = target_module_at(target, slot->address);
	const struct mapping *mapping = maps_at(&target->maps, slot->address);
	if (!mapped)
		return site;
	site.module = mapping ? symbol_of(mapping->name) : module_name(mapped->module);
	site.module_address = slot->address - mapped->bias;
	/* The C library has several names for most of its functions. */
	const char *hook = slot->kind == WIRE_SLOT_HOOK ? site_hook_name(slot->probe) : NULL;
	site.function =
		hook ? symbol_of(hook) : function_name_at(mapped->module, site.module_address);
	if (slot->kind == WIRE_SLOT_CALL)
		site.callee = callee_name(mapped->module, site.module_address + slot->length);
	return site;
}
