/* Numbers that are written as text: -12, 0.5, 1e-3. No space may surround them. */
#pragma once

#include "advice/datum.h"

/* Null if it is no number. Integers are exact, and so is the rounding of up to 15 digits. */
struct datum numeral_parse(const char *text, size_t length);
