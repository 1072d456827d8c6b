/* Arithmetic on reals that cannot raise a signal. A program may have asked for one on overflow, or
 * for other rounding: this computes under the defaults, and then puts the program's choice back. */
#pragma once

#include "advice/datum.h"

/* DATUM_ADD, DATUM_SUBTRACT, DATUM_MULTIPLY or DATUM_DIVIDE. */
double real_compute(enum datum_op op, double left, double right);
