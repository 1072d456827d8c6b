/* What Pythia has mapped in the target. */
#include <gelf.h>
#include <unistd.h>

#include "inject/trail_state.h"
#include "wire/region.h"

/* NULL if it has been logged before. */
static struct json_writer *begin_range(struct audit_entry *entry, const char *event,
                                       const struct target *target, uint64_t address, uint64_t size)
{
	size = roundup(size, (uint64_t)getpagesize());
	if (!target->trail || map_get(&target->trail->mappings, address, size) != MAP_MISSING)
		return NULL;
	map_set(&target->trail->mappings, address, size, 0);
	struct json_writer *json = trail_begin(entry, event, target);
	audit_write_address(json, "address", address);
	json_write_int(json, "size", (int64_t)size);
	return json;
}

void trail_add_mapping(const struct target *target, const char *kind, uint64_t address,
                       uint64_t size)
{
	struct audit_entry entry;
	if (!begin_range(&entry, "mapping", target, address, size))
		return;
	json_write_string(&entry.json, "kind", kind);
	audit_end(&entry);
}

static uint64_t loaded_size(const struct module *module)
{
	uint64_t end = 0;
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(module_elf(module), i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			end = MAX(end, segment.p_vaddr + segment.p_memsz);
	}
	return end;
}

static void see_library(const struct target *target, const struct mapped_module *library)
{
	const struct mapping *code = maps_at(&target->maps, library->start);
	uint64_t size = loaded_size(library->module);
	struct audit_entry entry;
	if (!code || !begin_range(&entry, "library", target, library->bias, size))
		return;
	json_write_string(&entry.json, "path", code->name);
	audit_end(&entry);

	vec_for_each(mapping, &target->maps.mappings) {
		if (mapping_same_file(mapping, code) && mapping->start - library->bias >= size)
			trail_add_mapping(target, "library_file", mapping->start,
			                  mapping->end - mapping->start);
	}
}

static void see_islands(const struct target *target)
{
	struct wire_island islands[WIRE_ISLANDS];
	if (target_read(target, target->agent + offsetof(struct wire_agent, islands), islands,
	                sizeof(islands)))
		return;
	for (size_t i = 0; i < WIRE_ISLANDS && islands[i].address; i++)
		trail_add_mapping(target, "detours", islands[i].address, islands[i].size);
}

/* The agent maps these by itself, some of them long after it has started. */
static void see_agent_mappings(const struct target *target)
{
	uint64_t table = target->agent + offsetof(struct wire_agent, mappings);
	uint32_t *next = &target->trail->agent_mappings;
	for (struct wire_mapping mapping; *next < WIRE_MAPPINGS; ++*next) {
		if (target_read(target, table + *next * sizeof(mapping), &mapping,
		                sizeof(mapping)) ||
		    !mapping.address)
			return;
		trail_add_mapping(target, "agent_data", mapping.address, mapping.size);
	}
}

void trail_see_memory(const struct target *target)
{
	const struct mapped_module *library = target->trail ? target_agent_library(target) : NULL;
	if (!library)
		return;
	see_library(target, library);
	const struct mapping *region = maps_region(&target->maps);
	if (region)
		trail_add_mapping(target, "shared_region", region->start,
		                  sizeof(struct wire_region));
	see_islands(target);
	see_agent_mappings(target);
}
