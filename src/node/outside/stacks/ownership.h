/* Which functions are a program's own. In a static or a Go program, no library's file tells. */
#pragma once

#include "node/native/code.h"

struct ownership {
	const struct module *program;
	uint64_t entry;      /* an address in its file, as is the next */
	uint64_t libc_start; /* where the code of a C library that is linked in begins; or 0 */
	bool is_go;
};

struct ownership ownership_of(const struct target *target);
bool ownership_covers(const struct ownership *ownership, struct code code); /* in a function */
