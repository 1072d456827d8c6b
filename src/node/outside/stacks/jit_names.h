/* From a line of a perf map to the name that the engineer knows. */
#pragma once

#include "binary/source.h"

struct jit_name {
	const struct symbol *name;
	struct source_line source;
	bool is_own; /* the program's, and not its runtime's */
};

struct jit_name jit_name_parse(struct slice text);
