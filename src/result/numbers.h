/* Numbers as findings and warnings say them. None has an exponent, but for a p-value. */
#pragma once

#include "base/units.h"

struct short_text amount_text(double amount); /* to three digits: "0.667", "12.4", "1,500" */
struct short_text percent_text(double share); /* "0.67%", "31%" */
struct short_text change_text(double ns);     /* "+1.25 ms", "-20.0 ms" */
struct short_text p_value_text(double p);     /* "p = 0.003", "p < 1e-9" */
struct short_text leading_count_text(uint64_t count); /* to begin a sentence: "One", "1,500" */
