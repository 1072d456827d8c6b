/* The attributes of a DWARF entry, wherever they are: on it, its abstract origin or its
 * declaration. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* `child` names a Dwarf_Die, which becomes each child in turn. */
#define die_for_each_child(child, parent)                                                          \
	for (bool has_##child = !dwarf_child(parent, &(child)); has_##child;                       \
	     has_##child = !dwarf_siblingof(&(child), &(child)))

static inline const char *die_string(Dwarf_Die *die, unsigned name) /* or NULL */
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline uint64_t die_number(Dwarf_Die *die, unsigned name) /* or 0 */
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

/* Without typedefs and qualifiers. False if it is void. `out` may be `die`. */
static inline bool die_type(Dwarf_Die *die, Dwarf_Die *out)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), out) &&
	       dwarf_peel_type(out, out) == 0;
}
