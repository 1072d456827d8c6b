/* The dynamic symbols: what a module offers to others, and what it asks of them. */
#include "binary/state.h"

#define VERSION_HIDDEN 0x8000

static bool is_default_version(const struct elf_file *file, const struct section *versions,
                               size_t index)
{
	Elf64_Versym version = 0;
	if (index < elf_entry_count(file, versions, sizeof(version)))
		elf_read_entry(file, versions, index, &version, sizeof(version));
	return !(version & VERSION_HIDDEN);
}

static void index_symbols(struct module *module, const struct section *table)
{
	const struct elf_file *file = &module->file;
	const struct section *versions = elf_section_of_type(file, SHT_GNU_versym);
	size_t count = elf_entry_count(file, table, sizeof(Elf64_Sym));
	for (size_t i = 1; i < count; i++) {
		Elf64_Sym symbol;
		elf_read_entry(file, table, i, &symbol, sizeof(symbol));
		bool is_defined = symbol.st_shndx != SHN_UNDEF;
		if (is_defined && !is_default_version(file, versions, i))
			continue;
		struct slice name = slice_of(elf_linked_string(file, table, symbol.st_name));
		map_set(&module->dynamic_symbols, slice_hash(name), is_defined, i);
	}
	module->has_dynamic_symbols = true;
}

static bool find_symbol(struct module *module, const char *name, bool is_defined, Elf64_Sym *out)
{
	const struct section *table = elf_section_of_type(&module->file, SHT_DYNSYM);
	if (!module->has_dynamic_symbols)
		index_symbols(module, table);
	uint32_t index = map_get(&module->dynamic_symbols, slice_hash(slice_of(name)), is_defined);
	if (index == MAP_MISSING)
		return false;
	elf_read_entry(&module->file, table, index, out, sizeof(*out));
	return strcmp(elf_linked_string(&module->file, table, out->st_name), name) == 0;
}

uint64_t module_export(struct module *module, const char *name)
{
	Elf64_Sym symbol;
	if (!find_symbol(module, name, true, &symbol))
		return 0;
	/* These have an address only at run time: the value is a resolver, or an offset. */
	int type = ELF64_ST_TYPE(symbol.st_info);
	return type == STT_GNU_IFUNC || type == STT_TLS ? 0 : symbol.st_value;
}

bool module_export_covers(struct module *module, const char *name, uint64_t address)
{
	Elf64_Sym symbol;
	return find_symbol(module, name, true, &symbol) &&
	       address - symbol.st_value < symbol.st_size;
}

bool module_imports(struct module *module, const char *name)
{
	Elf64_Sym symbol;
	return find_symbol(module, name, false, &symbol);
}
