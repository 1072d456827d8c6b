/* A module's functions: its symbols and unwind entries, merged so that none overlap. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "binary/debug_file.h"
#include "binary/names.h"
#include "binary/x86_64/instruction.h"

/* Someone's word that a function starts here. */
struct claim {
	uint64_t start, end;
	const char *name; /* NULL for an unwind entry */
	bool is_local;
	bool is_unsized; /* `end` is only that of its section */
};

typedef VEC(struct claim) claim_list;

static void claim_symbols(const struct elf_file *file, uint32_t table_type, claim_list *claims)
{
	const struct section *table = elf_section_of_type(file, table_type);
	size_t count = elf_entry_count(file, table, sizeof(Elf64_Sym));
	for (size_t i = 0; i < count; i++) {
		Elf64_Sym symbol;
		elf_read_entry(file, table, i, &symbol, sizeof(symbol));
		if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= file->sections.count)
			continue;
		const Elf64_Shdr *home = &file->sections.items[symbol.st_shndx].header;
		struct claim claim = {
			.start = symbol.st_value,
			.end = symbol.st_size ? symbol.st_value + symbol.st_size
			                      : home->sh_addr + home->sh_size,
			.name = elf_linked_string(file, table, symbol.st_name),
			.is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL,
			.is_unsized = !symbol.st_size,
		};
		if (*claim.name && claim.start < claim.end)
			vec_push(claims, claim);
	}
}

/* By address, and there the best name first. */
static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (!a->name || !b->name)
		return COMPARE(!a->name, !b->name);
	if (a->is_local != b->is_local)
		return COMPARE(a->is_local, b->is_local);
	return name_compare_aliases(a->name, b->name);
}

static claim_list gather_claims(struct module *module)
{
	claim_list claims = { 0 };
	claim_symbols(&module->file, SHT_DYNSYM, &claims);
	claim_symbols(&module->file, SHT_SYMTAB, &claims);
	const struct elf_file *debug_file = debug_file_of(module);
	if (debug_file)
		claim_symbols(debug_file, SHT_SYMTAB, &claims);
	vec_for_each(frame, &module->frames)
		if (!module_is_stub(module, frame->start))
			vec_push(&claims,
			         (struct claim){ .start = frame->start, .end = frame->end });
	vec_sort(&claims, compare_claims);
	return claims;
}

/* Leaves one claim for each function. */
static void settle_claims(const struct module *module, claim_list *claims)
{
	size_t kept = 0;
	vec_for_each(claim, claims) {
		struct claim *last = kept ? &claims->items[kept - 1] : NULL;
		size_t code_bytes = module_code(module, claim->start).length;
		if (!code_bytes)
			continue;
		claim->end = MIN(claim->end, claim->start + code_bytes);
		if (last && last->start == claim->start) {
			if (last->is_unsized) {
				last->end = claim->end;
				last->is_unsized = claim->is_unsized;
			}
			continue;
		}
		if (last && claim->start < last->end) {
			if (!claim->name && !last->is_unsized)
				continue;
			last->end = claim->start;
		}
		claims->items[kept++] = *claim;
	}
	claims->count = kept;
}

static const struct symbol *name_of(const struct module *module, const struct claim *claim)
{
	if (claim->name)
		return name_readable(claim->name);
	char text[NAME_MAX + sizeof("+0x0123456789abcdef")];
	snprintf(text, sizeof(text), "%.*s+0x%" PRIx64, NAME_MAX, module->name->text, claim->start);
	return symbol_of(text);
}

static bool jumps_into(const struct module *module, const struct function *from,
                       const struct function *to)
{
	return module_is_decodable(module) &&
	       code_may_jump_into(function_code(module, from), from->start, to->start, to->end);
}

/* Compilers write a part's unwind entry right after that of its function, so there is one candidate
 * to check, and no need to decode the module. */
static const struct function *find_whole(struct module *module, const struct function *part,
                                         bool is_named_cold)
{
	const struct frame *frame = frame_at(&module->frames, part->start);
	if (frame && frame->start == part->start && (is_named_cold || !frame->is_called)) {
		const struct function *before = module_function_at(module, frame->predecessor);
		if (before &&
		    ((is_named_cold && before->name == part->name) ||
		     jumps_into(module, before, part) || jumps_into(module, part, before)))
			return before;
	}
	if (is_named_cold)
		vec_for_each(namesake, &module->functions)
			if (namesake != part && namesake->name == part->name &&
			    jumps_into(module, namesake, part))
				return namesake;
	return part;
}

static void join_parts(struct module *module, const claim_list *claims)
{
	for (size_t i = 0; i < claims->count; i++) {
		struct function *function = &module->functions.items[i];
		const char *raw_name = claims->items[i].name;
		function->whole =
			find_whole(module, function, raw_name && name_is_cold_part(raw_name));
	}
	/* A part of a part is left on its own, so that a whole is always its own whole. */
	vec_for_each(function, &module->functions)
		if (function->whole->whole != function->whole)
			function->whole = function;
	vec_for_each(function, &module->functions)
		function->name = function->whole->name;
}

static void read_functions(struct module *module)
{
	module->has_functions = true;
	frames_read(&module->file, &module->frames);
	claim_list claims = gather_claims(module);
	settle_claims(module, &claims);
	vec_reserve(&module->functions, claims.count);
	vec_for_each(claim, &claims) {
		struct function function = { claim->start, claim->end, name_of(module, claim),
			                     .is_remainder = claim->name &&
			                                     name_is_remainder(claim->name) };
		vec_push(&module->functions, function);
	}
	join_parts(module, &claims);
	vec_free(&claims);
}

const struct function *module_functions(struct module *module, size_t *out_count)
{
	if (!module->has_functions)
		read_functions(module);
	*out_count = module->functions.count;
	return module->functions.items;
}

static int compare_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct function *function = element;
	return address < function->start ? -1 : address >= function->end;
}

const struct function *module_function_at(struct module *module, uint64_t address)
{
	size_t count;
	const struct function *functions = module_functions(module, &count);
	if (!count)
		return NULL;
	return bsearch(&address, functions, count, sizeof(*functions), compare_address);
}
