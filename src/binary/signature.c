/* Which parameter is in which register as a function starts. */
#include "binary/debug_info.h"
#include "binary/die.h"
#include "binary/source.h"
#include "binary/x86_64/convention.h"
#include "binary/x86_64/guess.h"

/* What DWARF says of a parameter at the entry. */
struct whereabouts {
	int argument; /* the index of its register; or NO_ARGUMENT */
	bool exists;  /* it is somewhere, and not merely computable */
};

/* Without a name if it is no integer, enumeration or boolean. */
static struct parameter describe(Dwarf_Die *die, const char *name)
{
	Dwarf_Die type;
	if (!name || !die_type(die, &type))
		return (struct parameter){ 0 };
	int bytes = dwarf_bytesize(&type);
	uint64_t encoding = die_number(&type, DW_AT_encoding);
	if (dwarf_tag(&type) == DW_TAG_enumeration_type && !encoding)
		encoding =
			die_type(&type, &type) ? die_number(&type, DW_AT_encoding) : DW_ATE_signed;

	bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	bool is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
	                   encoding == DW_ATE_boolean || encoding == DW_ATE_UTF;
	if (!(is_signed || is_unsigned) || (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8))
		return (struct parameter){ 0 };
	return (struct parameter){ .name = symbol_of(name),
		                   .bytes = bytes,
		                   .is_signed = is_signed };
}

static void note_location(struct whereabouts *found, const Dwarf_Op *expression, size_t length)
{
	uint8_t last = expression[length - 1].atom;
	found->exists |= last != DW_OP_stack_value && last != DW_OP_implicit_value &&
	                 last != DW_OP_implicit_pointer && last != DW_OP_GNU_implicit_pointer;
	if (length == 1)
		found->argument = convention_argument_in(last - DW_OP_reg0);
}

/* A step at a time, as dwarf_getlocation_addr() follows a damaged length out of the list. */
static struct whereabouts locate(Dwarf_Die *parameter, uint64_t entry)
{
	struct whereabouts found = { .argument = NO_ARGUMENT };
	Dwarf_Attribute storage;
	Dwarf_Attribute *list = dwarf_attr(parameter, DW_AT_location, &storage);
	Dwarf_Addr base = 0;
	for (ptrdiff_t offset = 0; found.argument == NO_ARGUMENT;) {
		Dwarf_Addr start, end;
		Dwarf_Op *expression;
		size_t length;
		ptrdiff_t next =
			dwarf_getlocations(list, offset, &base, &start, &end, &expression, &length);
		if (next <= offset)
			break;
		if (length && start <= entry && entry < end)
			note_location(&found, expression, length);
		offset = next;
	}
	return found;
}

/* The two answers for a function, of which the compiler's own is the surer. */
struct reading {
	uint64_t entry;
	struct signature located, conventional;
	struct convention convention;
	bool lacks_parameter, defies_convention;
};

static void read_parameter(struct reading *reading, Dwarf_Die *die)
{
	struct parameter parameter = describe(die, die_string(die, DW_AT_name));
	struct whereabouts found = locate(die, reading->entry);
	int expected = convention_pass(&reading->convention, die);
	reading->lacks_parameter |= !found.exists;
	if (found.argument != NO_ARGUMENT) {
		reading->defies_convention |= found.argument != expected;
		if (parameter.name)
			reading->located.arguments[found.argument] = parameter;
	} else if (expected != NO_ARGUMENT && dwarf_hasattr(die, DW_AT_location)) {
		reading->conventional.arguments[expected] = parameter;
	}
}

static void read_parameters(struct reading *reading, Dwarf_Die *function)
{
	Dwarf_Die child, packed;
	die_for_each_child(child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			read_parameter(reading, &child);
		else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			die_for_each_child(packed, &child)
				read_parameter(reading, &packed);
	}
}

/* An optimiser may drop and reorder the parameters of a clone or of a private function. */
static bool keeps_convention(const struct reading *reading, Dwarf_Die *function)
{
	bool is_public = dwarf_hasattr_integrate(function, DW_AT_external) &&
	                 !dwarf_hasattr(function, DW_AT_abstract_origin);
	return !reading->defies_convention && (is_public || !reading->lacks_parameter) &&
	       die_number(function, DW_AT_calling_convention) <= DW_CC_program;
}

static struct signature read_signature(Dwarf_Die *function, uint64_t entry)
{
	struct reading reading = { .entry = entry, .convention = convention_start(function) };
	read_parameters(&reading, function);
	struct signature signature = reading.located;
	if (keeps_convention(&reading, function))
		for (size_t i = 0; i < PARAMETER_REGISTERS; i++)
			if (!signature.arguments[i].name)
				signature.arguments[i] = reading.conventional.arguments[i];
	signature.result = describe(function, "return");
	return signature;
}

/* With -g1, and for assembly, functions are listed with neither a type nor parameters. */
static bool is_fully_described(Dwarf_Die *function)
{
	Dwarf_Die child;
	die_for_each_child(child, function)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			return true;
	return dwarf_hasattr_integrate(function, DW_AT_prototyped) ||
	       (die_type(function, &child) && dwarf_tag(&child) != DW_TAG_unspecified_type);
}

struct signature source_signature(struct module *module, const struct function *function)
{
	uint64_t entry = function->whole->start;
	Dwarf_Die die;
	if (!module_is_decodable(module))
		return (struct signature){ 0 };
	if (debug_info_function_at(module, entry, &die) && is_fully_described(&die))
		return read_signature(&die, entry);
	return guess_signature(module, entry);
}
