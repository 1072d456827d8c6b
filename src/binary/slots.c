#include "binary/slots.h"

#include "binary/x86_64/abi.h"

enum slot_kind {
	SLOT_IMPORT,
	SLOT_TLS_DESCRIPTOR,
};

static void read_relocations(struct module *module, const struct section *table)
{
	size_t count = elf_entry_count(&module->file, table, sizeof(Elf64_Rela));
	for (size_t i = 0; i < count; i++) {
		Elf64_Rela relocation;
		elf_read_entry(&module->file, table, i, &relocation, sizeof(relocation));
		uint32_t type = ELF64_R_TYPE(relocation.r_info);
		if (type == ABI_RELOCATION_PLT || type == ABI_RELOCATION_GOT)
			map_set(&module->slots, relocation.r_offset, SLOT_IMPORT,
			        ELF64_R_SYM(relocation.r_info));
		else if (type == ABI_RELOCATION_TLS_DESCRIPTOR)
			map_set(&module->slots, relocation.r_offset, SLOT_TLS_DESCRIPTOR, 0);
	}
}

static uint32_t find_slot(struct module *module, uint64_t address, enum slot_kind kind)
{
	if (!module->has_slots)
		vec_for_each(section, &module->file.sections)
			if (section->header.sh_type == SHT_RELA &&
			    (section->header.sh_flags & SHF_ALLOC))
				read_relocations(module, section);
	module->has_slots = true;
	return map_get(&module->slots, address, kind);
}

const struct symbol *slot_import(struct module *module, uint64_t address)
{
	const struct section *table = elf_section_of_type(&module->file, SHT_DYNSYM);
	uint32_t index = find_slot(module, address, SLOT_IMPORT);
	Elf64_Sym symbol;
	if (index >= elf_entry_count(&module->file, table, sizeof(symbol)))
		return NULL;
	elf_read_entry(&module->file, table, index, &symbol, sizeof(symbol));
	const char *name = elf_linked_string(&module->file, table, symbol.st_name);
	return *name ? symbol_of(name) : NULL;
}

bool slot_is_tls_descriptor(struct module *module, uint64_t address)
{
	return find_slot(module, address, SLOT_TLS_DESCRIPTOR) != MAP_MISSING;
}
