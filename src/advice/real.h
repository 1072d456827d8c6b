/* Reals, without the program noticing. It may trap on floating-point exceptions, round its own way,
 * or test the flags, and even a comparison can raise one. Saving that state costs as much as a
 * whole run of advice, so only these functions do it, and all else looks at a real's bits. */
#pragma once

#include "advice/datum.h"

/* DATUM_ADD, DATUM_SUBTRACT, DATUM_MULTIPLY or DATUM_DIVIDE. */
double real_compute(enum datum_op op, double left, double right);
double real_of_integer(int64_t integer);
double real_of_unsigned(uint64_t integer);
