/* Where control may arrive with no jump that says so. Whatever could be such a place counts as one:
 * a false entrance costs a probe, and a missed one crashes the program. */
#include "binary/cursor.h"
#include "binary/survey.h"
#include "binary/x86_64/abi.h"

/* False if it is surely no entrance: not code, or within an instruction. */
static bool mark_entrance(struct module *module, uint64_t address)
{
	if (!module_code(module, address).length)
		return false;
	const struct function *function = module_function_at(module, address);
	struct facts *facts = function ? survey_facts(module, function) : NULL;
	if (facts && !facts->is_undecodable && !(survey_marks(module, address) & MARK_INSTRUCTION))
		return false;
	survey_mark(module, address, MARK_ENTERED);
	if (facts && address != function->whole->start)
		facts->has_cases = true;
	return true;
}

/* Position-independent code has tables of distances from the table's own start. */
static void mark_relative_table(struct module *module, uint64_t table, size_t entry_bytes)
{
	struct cursor cursor = { .rest = elf_bytes_at(&module->file, table) };
	for (;;) {
		int64_t distance = cursor_signed(&cursor, entry_bytes);
		if (!distance || cursor.has_failed || !mark_entrance(module, table + distance))
			return;
	}
}

/* This covers absolute jump tables, pointers to functions and labels, symbols, and relocations,
 * whether their addends are in a table or in place. */
static void mark_pointers(struct module *module, const struct segment *segment)
{
	uint64_t word;
	size_t first = -segment->address % ABI_WORD_BYTES;
	for (size_t i = first; i + sizeof(word) <= segment->bytes.length; i += sizeof(word)) {
		memcpy(&word, segment->bytes.data + i, sizeof(word));
		mark_entrance(module, word);
	}
}

static void mark_landing_pads(struct module *module)
{
	address_list pads = { 0 };
	vec_for_each(frame, &module->frames) {
		const struct function *function = module_function_at(module, frame->start);
		if (!frame_landing_pads(&module->file, frame, &pads) && function)
			survey_facts(module, function)->is_undecodable = true;
	}
	vec_for_each(pad, &pads)
		survey_mark(module, *pad, MARK_ENTERED);
	vec_free(&pads);
}

/* A jump to a label plus a distance can land on any instruction. */
static void mark_computed_labels(struct module *module, const struct function *function)
{
	const struct facts *facts = survey_facts(module, function);
	if (!facts->computes_labels || !facts->has_indirect_jump)
		return;
	for (uint64_t address = function->start; address < function->end; address++)
		if (survey_marks(module, address) & MARK_INSTRUCTION)
			survey_mark(module, address, MARK_ENTERED);
}

void entrances_mark(struct module *module)
{
	vec_for_each(address, &module->survey->taken) {
		mark_entrance(module, *address);
		mark_relative_table(module, *address, sizeof(int32_t));
		mark_relative_table(module, *address, sizeof(int64_t)); /* the large code model */
	}
	vec_for_each(segment, &module->file.segments)
		mark_pointers(module, segment);
	mark_landing_pads(module);
	vec_for_each(function, &module->functions)
		mark_computed_labels(module, function);
}
