#include "binary/x86_64/convention.h"

#include "base/memory.h"
#include "binary/source.h"
#include "binary/x86_64/abi.h"

#define VECTOR_REGISTERS 8
#define WORDS_MAX 2
#define DEPTH_MAX 32
#define FIELDS_MAX 4096 /* in case the types are circular */

/* A word that holds several fields has the greatest of their classes. */
enum word_class {
	CLASS_NONE,
	CLASS_VECTOR,
	CLASS_INTEGER,
};

struct layout {
	enum word_class words[WORDS_MAX];
	bool is_in_memory;
	bool is_x87;          /* passed in memory, but returned in a register */
	bool is_by_reference; /* C++ does not copy it bit by bit */
	bool is_unknown;
	size_t field_count;
};

static void add_type(struct layout *layout, Dwarf_Die *type, uint64_t offset, int depth);

static void add_bytes(struct layout *layout, uint64_t offset, uint64_t bytes, enum word_class class)
{
	for (uint64_t word = offset / ABI_WORD_BYTES;
	     word < WORDS_MAX && word * ABI_WORD_BYTES < offset + bytes; word++)
		layout->words[word] = MAX(layout->words[word], class);
}

static void add_scalar(struct layout *layout, Dwarf_Die *type, uint64_t offset)
{
	uint64_t bytes = die_number(type, DW_AT_byte_size);
	uint64_t encoding = die_number(type, DW_AT_encoding);
	uint64_t part_bytes = encoding == DW_ATE_complex_float ? bytes / 2 : bytes;
	const char *name = die_string(type, DW_AT_name);
	if (part_bytes && offset % part_bytes)
		layout->is_in_memory = true;
	if (encoding != DW_ATE_float && encoding != DW_ATE_complex_float &&
	    encoding != DW_ATE_decimal_float)
		add_bytes(layout, offset, bytes, CLASS_INTEGER);
	else if (part_bytes <= ABI_WORD_BYTES)
		add_bytes(layout, offset, bytes, CLASS_VECTOR);
	else if (name && strstr(name, "128"))
		add_bytes(layout, offset, 1, CLASS_VECTOR); /* one register holds it all */
	else
		layout->is_x87 = true;
}

static void add_array(struct layout *layout, Dwarf_Die *type, uint64_t offset, int depth)
{
	Dwarf_Die element;
	Dwarf_Word bytes, element_bytes;
	if (dwarf_hasattr(type, DW_AT_GNU_vector)) {
		add_bytes(layout, offset, 1, CLASS_VECTOR);
		return;
	}
	if (!die_type(type, &element) || dwarf_aggregate_size(type, &bytes) ||
	    dwarf_aggregate_size(&element, &element_bytes) || !element_bytes)
		return; /* a flexible array */
	for (uint64_t i = 0; i < MIN(bytes, WORDS_MAX * ABI_WORD_BYTES); i += element_bytes)
		add_type(layout, &element, offset + i, depth + 1);
}

static bool takes_only_own_class(Dwarf_Die *method, Dwarf_Die *class)
{
	Dwarf_Die parameter, type;
	size_t count = 0;
	bool is_own = false;
	die_for_each_child(parameter, method) {
		if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
		    dwarf_hasattr(&parameter, DW_AT_artificial))
			continue;
		count++;
		is_own = die_type(&parameter, &type) && dwarf_tag(&type) != DW_TAG_pointer_type &&
		         die_type(&type, &type) && type.addr == class->addr;
	}
	return count == 1 && is_own;
}

/* A destructor, or a copy or move constructor, with a body. Unlike clang, gcc leaves that to us. */
static bool forbids_plain_copy(Dwarf_Die *method, Dwarf_Die *class)
{
	const char *name = die_string(method, DW_AT_name);
	const char *class_name = die_string(class, DW_AT_name);
	if (!name || !class_name || dwarf_hasattr(method, DW_AT_artificial) ||
	    dwarf_hasattr(method, DW_AT_deleted) ||
	    die_number(method, DW_AT_defaulted) == DW_DEFAULTED_in_class)
		return false;
	bool is_constructor =
		slice_is((struct slice){ class_name, strcspn(class_name, "<") }, name);
	return name[0] == '~' || (is_constructor && takes_only_own_class(method, class));
}

static void add_member(struct layout *layout, Dwarf_Die *member, uint64_t offset, int depth)
{
	Dwarf_Die type;
	offset += die_number(member, DW_AT_data_member_location);
	if (dwarf_hasattr(member, DW_AT_bit_size))
		add_bytes(layout, offset + die_number(member, DW_AT_data_bit_offset) / 8, 1,
		          CLASS_INTEGER);
	else if (die_type(member, &type))
		add_type(layout, &type, offset, depth + 1);
	else
		layout->is_unknown = true;
}

static void add_record(struct layout *layout, Dwarf_Die *type, uint64_t offset, int depth)
{
	uint64_t stated = die_number(type, DW_AT_calling_convention);
	layout->is_unknown |= dwarf_hasattr(type, DW_AT_declaration);
	layout->is_in_memory |= die_number(type, DW_AT_byte_size) > WORDS_MAX * ABI_WORD_BYTES;
	layout->is_by_reference |=
		stated == DW_CC_pass_by_reference || dwarf_hasattr(type, DW_AT_containing_type);
	Dwarf_Die child;
	die_for_each_child(child, type) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_subprogram && !stated)
			layout->is_by_reference |= forbids_plain_copy(&child, type);
		else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
		         !dwarf_hasattr(&child, DW_AT_declaration))
			add_member(layout, &child, offset, depth);
	}
}

static bool points_to_method(Dwarf_Die *pointer)
{
	Dwarf_Die type;
	return die_type(pointer, &type) && dwarf_tag(&type) == DW_TAG_subroutine_type;
}

static void add_type(struct layout *layout, Dwarf_Die *type, uint64_t offset, int depth)
{
	bool is_too_much = depth > DEPTH_MAX || ++layout->field_count > FIELDS_MAX;
	switch (is_too_much ? DW_TAG_invalid : dwarf_tag(type)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		add_scalar(layout, type, offset);
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
	case DW_TAG_unspecified_type: /* nullptr_t */
		layout->is_in_memory |= offset % ABI_WORD_BYTES != 0;
		add_bytes(layout, offset, ABI_WORD_BYTES, CLASS_INTEGER);
		break;
	case DW_TAG_ptr_to_member_type:
		add_bytes(layout, offset, ABI_WORD_BYTES * (points_to_method(type) ? 2 : 1),
		          CLASS_INTEGER);
		break;
	case DW_TAG_array_type:
		add_array(layout, type, offset, depth);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		add_record(layout, type, offset, depth);
		break;
	default:
		layout->is_unknown = true;
	}
}

static struct layout layout_of(Dwarf_Die *type)
{
	struct layout layout = { 0 };
	add_type(&layout, type, 0, 0);
	return layout;
}

struct convention convention_start(Dwarf_Die *function)
{
	Dwarf_Die type;
	if (!die_type(function, &type))
		return (struct convention){ 0 };
	struct layout result = layout_of(&type);
	bool has_hidden_pointer = result.is_in_memory || result.is_by_reference;
	return (struct convention){ .integers = has_hidden_pointer,
		                    .is_lost = result.is_unknown && !has_hidden_pointer };
}

int convention_pass(struct convention *convention, Dwarf_Die *parameter)
{
	Dwarf_Die type;
	struct layout layout = { .is_unknown = true };
	if (die_type(parameter, &type))
		layout = layout_of(&type);
	if (layout.is_by_reference)
		layout = (struct layout){ .words = { CLASS_INTEGER } };
	convention->is_lost |= layout.is_unknown;
	if (convention->is_lost || layout.is_in_memory || layout.is_x87)
		return NO_ARGUMENT;

	struct convention after = *convention;
	for (size_t i = 0; i < WORDS_MAX; i++) {
		after.integers += layout.words[i] == CLASS_INTEGER;
		after.vectors += layout.words[i] == CLASS_VECTOR;
	}
	if (after.integers > PARAMETER_REGISTERS || after.vectors > VECTOR_REGISTERS)
		return NO_ARGUMENT; /* all of it goes on the stack */
	int first = after.integers > convention->integers ? convention->integers : NO_ARGUMENT;
	*convention = after;
	return first;
}

int convention_argument_in(int dwarf_register)
{
	static const int registers[PARAMETER_REGISTERS] = { 5, 4, 1, 2, 8, 9 };
	for (int i = 0; i < PARAMETER_REGISTERS; i++)
		if (registers[i] == dwarf_register)
			return i;
	return NO_ARGUMENT;
}
