/* Zydis, set up for 64-bit code. */
#pragma once

#include <Zydis/Zydis.h>

#include "base/slice.h"

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Gives only the mnemonic, the length and the raw fields. */
bool decode_minimal(struct slice code, ZydisDecodedInstruction *out);
bool decode_full(struct slice code, struct decoded *out);

static inline bool is_rip_relative(const ZydisDecodedInstruction *instruction)
{
	return (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
	       instruction->raw.modrm.mod == 0 && instruction->raw.modrm.rm == 5;
}
