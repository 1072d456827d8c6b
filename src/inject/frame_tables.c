#include "inject/frame_tables.h"

struct frame_table {
	const struct module *module;
	Dwarf_CFI *cfi; /* or NULL */
};

struct frame_tables {
	VEC(struct frame_table) of_modules;
	uint64_t vdso_start, vdso_end;
	char *vdso_image;
	Elf *vdso;
	Dwarf_CFI *vdso_cfi;
};

static struct frame_tables *tables_new(const struct target *target)
{
	struct frame_tables *tables = NEW(struct frame_tables, 1);
	const struct mapping *vdso = maps_named(&target->maps, "[vdso]");
	if (!vdso)
		return tables;
	size_t size = vdso->end - vdso->start;
	tables->vdso_start = vdso->start;
	tables->vdso_end = vdso->end;
	tables->vdso_image = NEW(char, size);
	if (target_read(target, vdso->start, tables->vdso_image, size) == 0)
		tables->vdso = elf_memory(tables->vdso_image, size);
	if (tables->vdso)
		tables->vdso_cfi = dwarf_getcfi_elf(tables->vdso);
	return tables;
}

static Dwarf_CFI *cfi_of(struct frame_tables *tables, const struct module *module)
{
	vec_for_each(table, &tables->of_modules) {
		if (table->module == module)
			return table->cfi;
	}
	Dwarf_CFI *cfi = dwarf_getcfi_elf(module_elf(module));
	vec_push(&tables->of_modules, (struct frame_table){ module, cfi });
	return cfi;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame;
	return cfi && dwarf_cfi_addrframe(cfi, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *frame_tables_find(struct target *target, uint64_t address)
{
	if (!target->frame_tables)
		target->frame_tables = tables_new(target);
	struct frame_tables *tables = target->frame_tables;
	if (address >= tables->vdso_start && address < tables->vdso_end)
		return frame_in(tables->vdso_cfi, address - tables->vdso_start);
	const struct mapped_module *mapped = target_module_at(target, address);
	return mapped ? frame_in(cfi_of(tables, mapped->module), address - mapped->bias) : NULL;
}

void frame_tables_free(struct frame_tables *tables)
{
	if (!tables)
		return;
	vec_for_each(table, &tables->of_modules)
		dwarf_cfi_end(table->cfi);
	vec_free(&tables->of_modules);
	dwarf_cfi_end(tables->vdso_cfi);
	elf_end(tables->vdso);
	free(tables->vdso_image);
	free(tables);
}
