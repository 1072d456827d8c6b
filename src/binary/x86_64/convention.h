/* Where the System V calling convention puts parameters, given their types in DWARF. An argument
 * is an index into rdi, rsi, rdx, rcx, r8, r9. */
#pragma once

#include "binary/die.h"

#define NO_ARGUMENT (-1)

/* The registers that the parameters so far have used up. */
struct convention {
	int integers, vectors;
	bool is_lost; /* a type was unknown, and so is the place of all after it */
};

struct convention convention_start(Dwarf_Die *function);
/* Passes the next parameter. Returns the first integer register that it takes, if any. */
int convention_pass(struct convention *convention, Dwarf_Die *parameter);
int convention_argument_in(int dwarf_register);
