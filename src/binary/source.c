#include "binary/source.h"

#include <fnmatch.h>

#include "binary/debug_info.h"
#include "binary/die.h"
#include "binary/names.h"

static struct source_line line_at(struct module *module, uint64_t address)
{
	Dwarf_Die unit;
	Dwarf_Line *row = debug_info_unit_at(module, address, &unit)
	                          ? dwarf_getsrc_die(&unit, address)
	                          : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int line;
	if (!file || dwarf_lineno(row, &line) < 0)
		return (struct source_line){ 0 };
	return (struct source_line){ symbol_of(file), line };
}

/* dwarf_decl_file() takes file 0 for none, but in DWARF 5 that is the unit's own. */
static const char *file_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	Dwarf_Die unit;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

struct source_line source_of_function(struct module *module, const struct function *function)
{
	uint64_t entry = function->whole->start;
	Dwarf_Die die;
	const char *file =
		debug_info_function_at(module, entry, &die) ? file_of(&die, DW_AT_decl_file) : NULL;
	if (!file)
		return line_at(module, entry);
	return (struct source_line){ symbol_of(file), die_number(&die, DW_AT_decl_line) };
}

static const struct symbol *name_of(Dwarf_Die *function)
{
	const char *name = die_string(function, DW_AT_linkage_name);
	/* In C a linkage name is an assembler's alias, and less telling than the plain one. */
	if (!name ||
	    !(slice_starts_with(slice_of(name), "_Z") || slice_starts_with(slice_of(name), "_R")))
		name = die_string(function, DW_AT_name);
	return name_readable(name ? name : "?");
}

/* Replaces the scope with its child that holds the address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;
	die_for_each_child(child, scope) {
		if (dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

bool source_is_standard_library(const char *file)
{
	static const char *const patterns[] = {
		"*/include/c++/*",   "/rustc/*",           "*/rustlib/src/*",
		"library/std/src/*", "library/core/src/*", "library/alloc/src/*",
	};
	for (size_t i = 0; file && i < ARRAY_LEN(patterns); i++)
		if (fnmatch(patterns[i], file, 0) == 0)
			return true;
	return false;
}

struct source_place source_at(struct module *module, uint64_t address)
{
	struct source_place place = { .line = line_at(module, address) };
	Dwarf_Die scope;
	if (!debug_info_function_at(module, address, &scope))
		return place;
	struct source_line own_call = { 0 };
	while (place.inlined_count < SOURCE_INLINED_MAX && enter_scope(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		const char *caller = file_of(&scope, DW_AT_call_file);
		bool is_own_call = !source_is_standard_library(caller);
		if (is_own_call && caller)
			own_call = (struct source_line){ symbol_of(caller),
				                         die_number(&scope, DW_AT_call_line) };
		if (is_own_call || !source_is_standard_library(file_of(&scope, DW_AT_decl_file)))
			place.inlined[place.inlined_count++] = name_of(&scope);
	}
	if (own_call.file && place.line.file && source_is_standard_library(place.line.file->text))
		place.line = own_call;
	return place;
}
