/* Matching text. No function takes more steps than the product of the two lengths, plus one each.
 */
#pragma once

#include "advice/datum.h"

/* `any` stands for any run of characters, and `one` for one character of UTF-8. */
bool match_wildcards(struct datum text, struct datum pattern, char any, char one);
bool match_at(struct datum text, size_t start, struct datum part);
bool match_anywhere(struct datum text, struct datum part);
