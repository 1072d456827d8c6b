#include "binary/x86_64/instruction.h"

#include "binary/x86_64/decoder.h"

#define STUB_INSTRUCTIONS_MAX 3

static bool is_far(const ZydisDecodedInstruction *raw)
{
	if (raw->mnemonic == ZYDIS_MNEMONIC_RET)
		return raw->opcode == 0xca || raw->opcode == 0xcb;
	return raw->opcode == 0xff && (raw->raw.modrm.reg == 3 || raw->raw.modrm.reg == 5);
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *raw)
{
	switch (raw->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return is_far(raw) ? INSTRUCTION_ALIEN : INSTRUCTION_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return is_far(raw) ? INSTRUCTION_ALIEN : INSTRUCTION_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return is_far(raw) ? INSTRUCTION_ALIEN : INSTRUCTION_RETURN;
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_INT3:
		return INSTRUCTION_PADDING;
	case ZYDIS_MNEMONIC_ENDBR64:
		return INSTRUCTION_LANDING;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_XBEGIN:
		return INSTRUCTION_PINNED;
	case ZYDIS_MNEMONIC_IN:
	case ZYDIS_MNEMONIC_INSB:
	case ZYDIS_MNEMONIC_INSD:
	case ZYDIS_MNEMONIC_OUT:
	case ZYDIS_MNEMONIC_OUTSB:
	case ZYDIS_MNEMONIC_OUTSD:
	case ZYDIS_MNEMONIC_CLI:
	case ZYDIS_MNEMONIC_STI:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_XLAT:
		return INSTRUCTION_ALIEN;
	default:
		return raw->raw.imm[0].is_relative ? INSTRUCTION_BRANCH : INSTRUCTION_PLAIN;
	}
}

bool instruction_decode(struct slice code, uint64_t address, struct instruction *out)
{
	ZydisDecodedInstruction raw;
	if (!decode_minimal(code, &raw))
		return false;
	uint64_t end = address + raw.length;
	*out = (struct instruction){
		.kind = kind_of(&raw),
		.length = raw.length,
		.takes_address = raw.mnemonic == ZYDIS_MNEMONIC_LEA,
	};
	if (raw.raw.imm[0].is_relative)
		out->target = end + raw.raw.imm[0].value.s;
	else if (raw.raw.imm[0].size >= 32)
		out->constant = raw.raw.imm[0].value.u;
	if (is_rip_relative(&raw))
		out->reference = end + raw.raw.disp.value;
	else if (out->takes_address && raw.raw.disp.size == 32)
		out->constant = raw.raw.disp.value;
	return true;
}

static bool reads_stack(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       operand->mem.base == ZYDIS_REGISTER_RSP &&
	       (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
}

static bool writes_stack_pointer(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operand->reg.value == ZYDIS_REGISTER_RSP &&
	       (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
}

bool instruction_reads_below_stack(struct slice code)
{
	struct decoded decoded;
	if (!decode_full(code, &decoded))
		return true;
	for (size_t i = 0; i < decoded.instruction.operand_count_visible; i++)
		if (reads_stack(&decoded.operands[i]) && decoded.operands[i].mem.disp.value < 0)
			return true;
	return false;
}

bool instruction_releases_stack(struct slice code)
{
	struct decoded decoded;
	if (!decode_full(code, &decoded))
		return false;
	ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
	return mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE ||
	       (mnemonic == ZYDIS_MNEMONIC_ADD && writes_stack_pointer(&decoded.operands[0]));
}

bool instruction_may_call_tls_descriptor(struct slice code)
{
	return slice_starts_with(code, "\xff\x10"); /* call *(%rax), as the ABI prescribes */
}

bool code_fetches_return_address(struct slice code)
{
	struct decoded decoded;
	while (decode_full(code, &decoded)) {
		enum instruction_kind kind = kind_of(&decoded.instruction);
		if (kind != INSTRUCTION_PLAIN && kind != INSTRUCTION_LANDING)
			return false;
		bool moves_stack = false;
		for (size_t i = 0; i < decoded.instruction.operand_count; i++) {
			const ZydisDecodedOperand *operand = &decoded.operands[i];
			/* A fence, `lock or $0, (%rsp)`, also writes there and learns nothing. */
			if (reads_stack(operand) && !operand->mem.disp.value &&
			    !operand->mem.index && operand->actions == ZYDIS_OPERAND_ACTION_READ)
				return true;
			moves_stack |= writes_stack_pointer(operand);
		}
		if (moves_stack)
			return false;
		code = slice_range(code, decoded.instruction.length, code.length);
	}
	return false;
}

uint64_t code_stub_slot(struct slice code, uint64_t address)
{
	struct instruction instruction;
	for (int i = 0; i < STUB_INSTRUCTIONS_MAX; i++) {
		if (!instruction_decode(code, address, &instruction))
			break;
		if (instruction.kind == INSTRUCTION_JUMP)
			return instruction.reference;
		code = slice_range(code, instruction.length, code.length);
		address += instruction.length;
	}
	return 0;
}

bool code_may_jump_into(struct slice code, uint64_t address, uint64_t start, uint64_t end)
{
	const uint8_t *bytes = (const uint8_t *)code.data;
	int32_t distance;
	for (size_t i = 0; i + sizeof(distance) < code.length; i++) {
		bool is_conditional = i && bytes[i - 1] == 0x0f && (bytes[i] & 0xf0) == 0x80;
		if (bytes[i] != 0xe9 && !is_conditional)
			continue;
		memcpy(&distance, bytes + i + 1, sizeof(distance));
		uint64_t target = address + i + 1 + sizeof(distance) + distance;
		if (target >= start && target < end)
			return true;
	}
	return false;
}
