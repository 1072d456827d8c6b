/* From the names in symbol tables to those that people know. */
#pragma once

#include "base/symbol.h"

/* Demangled, without parameters, a version or a clone's suffix. */
const struct symbol *name_readable(const char *raw);
/* Orders two names of one function, the more natural first: `read` before `__read`. */
int name_compare_aliases(const char *a, const char *b);
bool name_is_cold_part(const char *raw);
bool name_is_remainder(const char *raw);
