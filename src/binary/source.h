/* What debug information says of a module's code. */
#pragma once

#include "binary/module.h"

#define SOURCE_INLINED_MAX 8
#define PARAMETER_REGISTERS 6

struct source_line {
	const struct symbol *file; /* NULL if unknown */
	uint32_t line;
};

struct source_place {
	struct source_line line;
	/* The functions that were inlined at this address, outermost first. */
	const struct symbol *inlined[SOURCE_INLINED_MAX];
	size_t inlined_count;
};

struct source_line source_of_function(struct module *module, const struct function *function);
/* Where the standard library of C++ or Rust was inlined, the line is that of the program's call to
 * it, and the library's calls within itself are left out. */
struct source_place source_at(struct module *module, uint64_t address);
bool source_is_standard_library(const char *file); /* false for NULL */

/* An integer, enumeration or boolean in a register. */
struct parameter {
	const struct symbol *name; /* NULL if the register holds none */
	uint8_t bytes;
	bool is_signed;
	bool is_guess; /* without debug information: it may be a pointer, or nothing at all */
};

struct signature {
	struct parameter arguments[PARAMETER_REGISTERS]; /* rdi, rsi, rdx, rcx, r8, r9 at entry */
	struct parameter result;                         /* named "return" */
};

/* Without debug information, the registers that the code may read are "arg0" to "arg5". */
struct signature source_signature(struct module *module, const struct function *function);
