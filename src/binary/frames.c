#include "binary/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "binary/cursor.h"
#include "binary/x86_64/abi.h"

#define OPCODE_MASK 0xc0

/* The unwind rules at a first instruction, as far as they tell a function from a part of one. */
struct first_row {
	uint64_t cfa_register, cfa_offset;
	bool has_return_address, has_other_rules;
};

/* What a CIE says of all its FDEs. */
struct common {
	uint8_t address_encoding, handlers_encoding;
	bool has_augmentation, is_signal_frame;
	struct first_row row;
};

struct reader {
	struct slice bytes;
	uint64_t address;
	VEC(struct common) commons;
	struct map common_by_offset;
};

static struct cursor cursor_between(const struct reader *reader, const uint8_t *start,
                                    const uint8_t *end)
{
	return (struct cursor){
		.rest = { (const char *)start, end > start ? end - start : 0 },
		.address = reader->address + ((const char *)start - reader->bytes.data),
	};
}

static void apply_first_rules(struct first_row *row, struct cursor rules)
{
	while (rules.rest.length && !row->has_other_rules) {
		uint8_t opcode = cursor_unsigned(&rules, 1);
		if ((opcode & OPCODE_MASK) == DW_CFA_advance_loc ||
		    (opcode >= DW_CFA_set_loc && opcode <= DW_CFA_advance_loc4))
			return;
		if (opcode == DW_CFA_def_cfa) {
			row->cfa_register = cursor_uleb(&rules);
			row->cfa_offset = cursor_uleb(&rules);
		} else if (opcode == DW_CFA_def_cfa_offset) {
			row->cfa_offset = cursor_uleb(&rules);
		} else if (opcode == (DW_CFA_offset | ABI_DWARF_RETURN_ADDRESS)) {
			row->has_return_address = cursor_uleb(&rules) == 1;
		} else if (opcode != DW_CFA_nop && opcode != DW_CFA_remember_state) {
			row->has_other_rules = true;
		}
	}
}

static bool is_as_called(struct first_row row)
{
	return row.cfa_register == ABI_DWARF_STACK_POINTER && row.cfa_offset == ABI_WORD_BYTES &&
	       row.has_return_address && !row.has_other_rules;
}

static void add_common(struct reader *reader, uint64_t offset, const Dwarf_CIE *cie)
{
	struct common common = { .handlers_encoding = DW_EH_PE_omit };
	struct cursor data = { .rest = slice_of("") };
	if (cie->augmentation_data)
		data = cursor_between(reader, cie->augmentation_data, cie->initial_instructions);
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'z')
			common.has_augmentation = true;
		else if (*letter == 'R')
			common.address_encoding = cursor_unsigned(&data, 1);
		else if (*letter == 'L')
			common.handlers_encoding = cursor_unsigned(&data, 1);
		else if (*letter == 'P')
			cursor_pointer(&data, cursor_unsigned(&data, 1));
		else if (*letter == 'S')
			common.is_signal_frame = true;
	}
	apply_first_rules(&common.row, cursor_between(reader, cie->initial_instructions,
	                                              cie->initial_instructions_end));
	map_set(&reader->common_by_offset, offset, 0, reader->commons.count);
	vec_push(&reader->commons, common);
}

static void add_frame(const struct reader *reader, const Dwarf_FDE *fde, frame_list *out)
{
	uint32_t index = map_get(&reader->common_by_offset, fde->CIE_pointer, 0);
	if (index >= reader->commons.count)
		return;
	struct common common = reader->commons.items[index];
	struct cursor cursor = cursor_between(reader, fde->start, fde->end);
	struct frame frame = { .predecessor = out->count ? vec_last(out)->start : 0 };
	frame.start = cursor_pointer(&cursor, common.address_encoding);
	frame.end =
		frame.start + cursor_pointer(&cursor, common.address_encoding & ~DW_EH_PE_pcrel);
	if (common.has_augmentation) {
		struct cursor data = cursor_take(&cursor, cursor_uleb(&cursor));
		frame.handlers = cursor_pointer(&data, common.handlers_encoding);
	}
	apply_first_rules(&common.row, cursor);
	frame.is_called = is_as_called(common.row) && !common.is_signal_frame;
	if (!cursor.has_failed && frame.start < frame.end)
		vec_push(out, frame);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct frame *)a)->start, ((const struct frame *)b)->start);
}

void frames_read(const struct elf_file *file, frame_list *out)
{
	const struct section *section = elf_section_named(file, ".eh_frame");
	if (!section)
		return;
	struct reader reader = { .bytes = elf_section_bytes(file, section),
		                 .address = section->header.sh_addr };
	Elf_Data data = { .d_buf = (void *)reader.bytes.data, .d_size = reader.bytes.length };
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next = 0;; offset = next) {
		int status =
			dwarf_next_cfi(file->header.e_ident, &data, true, offset, &next, &entry);
		if (status > 0 || next <= offset)
			break;
		if (status == 0 && dwarf_cfi_cie_p(&entry))
			add_common(&reader, offset, &entry.cie);
		else if (status == 0)
			add_frame(&reader, &entry.fde, out);
	}
	vec_sort(out, compare_starts);
	vec_free(&reader.commons);
	map_free(&reader.common_by_offset);
}

static int compare_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct frame *frame = element;
	return address < frame->start ? -1 : address >= frame->end;
}

const struct frame *frame_at(const frame_list *frames, uint64_t address)
{
	if (!frames->count)
		return NULL;
	return bsearch(&address, frames->items, frames->count, sizeof(struct frame),
	               compare_address);
}

bool frame_landing_pads(const struct elf_file *file, const struct frame *frame, address_list *out)
{
	if (!frame->handlers)
		return true;
	struct cursor header = { .rest = elf_bytes_at(file, frame->handlers),
		                 .address = frame->handlers };
	uint8_t base_encoding = cursor_unsigned(&header, 1);
	uint64_t base = base_encoding == DW_EH_PE_omit ? frame->start
	                                               : cursor_pointer(&header, base_encoding);
	if (cursor_unsigned(&header, 1) != DW_EH_PE_omit)
		cursor_uleb(&header); /* where the types are */
	uint8_t encoding = cursor_unsigned(&header, 1);

	struct cursor table = cursor_take(&header, cursor_uleb(&header));
	while (table.rest.length && !table.has_failed) {
		cursor_pointer(&table, encoding); /* the start of the calls that it covers */
		cursor_pointer(&table, encoding); /* their length */
		uint64_t pad = cursor_pointer(&table, encoding);
		cursor_uleb(&table); /* the action */
		if (pad)
			vec_push(out, base + pad);
	}
	return !table.has_failed;
}
