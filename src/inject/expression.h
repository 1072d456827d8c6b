/* Evaluates the DWARF expressions of call frame information. */
#pragma once

#include <elfutils/libdw.h>

#include "inject/x86_64/registers.h"

struct frame_registers {
	uint64_t values[DWARF_REGISTER_COUNT];
	uint32_t known; /* a bit for each */
};

struct expression_context {
	const struct frame_registers *registers;
	uint64_t cfa;
	bool (*read)(const void *memory, uint64_t address, void *out, size_t size);
	const void *memory;
};

/* Both are false if it needs what is not known, or has an operation that frames have no use for. */
bool expression_value(const struct expression_context *context, const Dwarf_Op *operations,
                      size_t count, uint64_t *out);
/* What lies in the place that it describes. */
bool expression_content(const struct expression_context *context, const Dwarf_Op *operations,
                        size_t count, uint64_t *out);
