#include "binary/debug_info.h"

#include <elfutils/libdwelf.h>

#include "binary/debug_file.h"

struct extent {
	uint64_t start, end;
	Dwarf_Die die;
};

typedef VEC(struct extent) extent_list;

struct debug_info {
	Dwarf *dwarf; /* NULL if there is none */
	struct elf_file shared_file;
	Dwarf *shared; /* what dwz has moved out of several files */

	extent_list units; /* clang writes no .debug_aranges, so they are read from the units */
	VEC(extent_list) functions;
	struct map functions_by_unit;
};

static void add_extents(extent_list *extents, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (start && start < end) /* the linker puts what it discards at 0 */
			vec_push(extents, (struct extent){ start, end, *die });
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

static int compare_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct extent *extent = element;
	return address < extent->start ? -1 : address >= extent->end;
}

static bool find_extent(const extent_list *extents, uint64_t address, Dwarf_Die *out)
{
	if (!extents->count)
		return false;
	const struct extent *extent =
		bsearch(&address, extents->items, extents->count, sizeof(*extent), compare_address);
	if (extent)
		*out = extent->die;
	return extent;
}

static Dwarf *open_dwarf(const struct elf_file *file)
{
	if (!file ||
	    !(elf_section_named(file, ".debug_info") || elf_section_named(file, ".zdebug_info")))
		return NULL;
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

/* libdw would find it by itself, but not under the target's root. */
static void open_shared(const struct module *module, struct debug_info *info)
{
	const char *path;
	const void *id;
	ssize_t id_length = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &path, &id);
	if (id_length <= 0 ||
	    !debug_file_open(module, (struct slice){ id, id_length }, path, &info->shared_file))
		return;
	info->shared = dwarf_begin_elf(info->shared_file.elf, DWARF_C_READ, NULL);
	if (info->shared)
		dwarf_setalt(info->dwarf, info->shared);
}

static struct debug_info *debug_info_of(struct module *module)
{
	if (module->debug_info)
		return module->debug_info;
	struct debug_info *info = module->debug_info = NEW(struct debug_info, 1);
	info->dwarf = open_dwarf(&module->file);
	if (!info->dwarf)
		info->dwarf = open_dwarf(debug_file_of(module));
	if (!info->dwarf)
		return info;
	open_shared(module, info);

	Dwarf_Die die;
	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL);)
		if (die.addr)
			add_extents(&info->units, &die);
	vec_sort(&info->units, compare_starts);
	return info;
}

bool debug_info_unit_at(struct module *module, uint64_t address, Dwarf_Die *out)
{
	return find_extent(&debug_info_of(module)->units, address, out);
}

static int add_function(Dwarf_Die *function, void *extents)
{
	add_extents(extents, function);
	return DWARF_CB_OK;
}

bool debug_info_function_at(struct module *module, uint64_t address, Dwarf_Die *out)
{
	Dwarf_Die unit;
	if (!debug_info_unit_at(module, address, &unit))
		return false;
	struct debug_info *info = module->debug_info;
	uint32_t index = map_get_or_add(&info->functions_by_unit, dwarf_dieoffset(&unit), 0,
	                                info->functions.count);
	if (index == info->functions.count) {
		extent_list functions = { 0 };
		dwarf_getfuncs(&unit, add_function, &functions, 0);
		vec_sort(&functions, compare_starts);
		vec_push(&info->functions, functions);
	}
	return find_extent(&info->functions.items[index], address, out);
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	vec_for_each(functions, &info->functions)
		vec_free(functions);
	vec_free(&info->functions);
	vec_free(&info->units);
	map_free(&info->functions_by_unit);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	elf_file_close(&info->shared_file);
	free(info);
}
