#include "binary/x86_64/guess.h"

#include "base/map.h"
#include "binary/x86_64/abi.h"
#include "binary/x86_64/decoder.h"
#include "binary/x86_64/instruction.h"

#define INSTRUCTIONS_MAX 4096
#define ALL_ARGUMENTS ((1u << PARAMETER_REGISTERS) - 1)
#define RDX_ARGUMENT (1u << 2)

struct path {
	uint64_t address;
	uint8_t unwritten; /* a bit for each argument */
	bool is_after_call;
};

struct search {
	struct module *module;
	VEC(struct path) paths;
	struct map explored; /* (address, is_after_call) to the arguments followed through it */
	uint8_t widest_read[PARAMETER_REGISTERS];
	uint8_t passed_on; /* to code that is out of sight */
};

static unsigned argument_bit(ZydisRegister part)
{
	static const ZydisRegister registers[PARAMETER_REGISTERS] = {
		ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDX,
		ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9,
	};
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
	for (size_t i = 0; i < PARAMETER_REGISTERS; i++)
		if (registers[i] == whole)
			return 1u << i;
	return 0;
}

static void note_read(struct search *search, struct path path, ZydisRegister part, unsigned bits)
{
	for (size_t i = 0; i < PARAMETER_REGISTERS; i++)
		if (argument_bit(part) & path.unwritten & (1u << i))
			search->widest_read[i] = MAX(search->widest_read[i], bits / 8);
}

/* Idioms such as `xor %esi, %esi` name a register without depending on it. */
static bool ignores_inputs(const struct decoded *decoded)
{
	const ZydisDecodedOperand *first = &decoded->operands[0], *second = &decoded->operands[1];
	switch (decoded->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return true;
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_SBB:
		return first->type == ZYDIS_OPERAND_TYPE_REGISTER && second->type == first->type &&
		       first->reg.value == second->reg.value;
	case ZYDIS_MNEMONIC_OR:
		return first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		       second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && second->imm.value.s == -1;
	default:
		return false;
	}
}

static void note_reads(struct search *search, struct path path, const struct decoded *decoded)
{
	const ZydisDecodedInstruction *instruction = &decoded->instruction;
	/* `lea` is arithmetic, and as wide as its result. */
	unsigned address_bits = instruction->mnemonic == ZYDIS_MNEMONIC_LEA
	                                ? instruction->operand_width
	                                : instruction->address_width;
	for (size_t i = 0; i < instruction->operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			note_read(search, path, operand->mem.base, address_bits);
			note_read(search, path, operand->mem.index, address_bits);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		           (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)) {
			note_read(search, path, operand->reg.value, operand->size);
		}
	}
}

static unsigned written_by(const struct decoded *decoded)
{
	unsigned written = 0;
	for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    (operand->actions & ZYDIS_OPERAND_ACTION_WRITE))
			written |= argument_bit(operand->reg.value);
	}
	return written;
}

/* Returns whether the target is in sight. */
static bool follow(struct search *search, struct path path, uint64_t target)
{
	if (module_function_at(search->module, target)) {
		path.address = target;
		vec_push(&search->paths, path);
		return true;
	}
	if (!path.is_after_call)
		search->passed_on |= path.unwritten;
	return false;
}

/* Returns whether the path goes on with the next instruction. */
static bool follow_control(struct search *search, struct path *path,
                           const struct instruction *instruction)
{
	switch (instruction->kind) {
	case INSTRUCTION_CALL: {
		/* gcc keeps values in the registers that it knows a local callee to leave alone. */
		bool is_local = follow(search, *path, instruction->target);
		path->unwritten &= ~RDX_ARGUMENT; /* it may hold a result */
		path->is_after_call = true;
		return is_local;
	}
	case INSTRUCTION_BRANCH:
	case INSTRUCTION_JUMP:
		follow(search, *path, instruction->target);
		return instruction->kind == INSTRUCTION_BRANCH;
	case INSTRUCTION_RETURN:
	case INSTRUCTION_PINNED:
	case INSTRUCTION_ALIEN:
		return false;
	default:
		return true;
	}
}

static void step(struct search *search, struct path path)
{
	uint32_t explored = map_get_or_add(&search->explored, path.address, path.is_after_call, 0);
	map_set(&search->explored, path.address, path.is_after_call, explored | path.unwritten);
	path.unwritten &= ~explored;

	const struct function *function = module_function_at(search->module, path.address);
	struct slice code = module_code(search->module, path.address);
	struct instruction instruction;
	struct decoded decoded;
	if (!path.unwritten || !function || !instruction_decode(code, path.address, &instruction) ||
	    !decode_full(code, &decoded))
		return;
	if (!ignores_inputs(&decoded))
		note_reads(search, path, &decoded);
	path.unwritten &= ~written_by(&decoded);
	if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_SYSCALL)
		follow(search, path, 0);
	path.address += instruction.length;
	if (follow_control(search, &path, &instruction) && path.address < function->end)
		vec_push(&search->paths, path);
}

static struct parameter guessed(const char *name, uint8_t bytes)
{
	return (struct parameter){ symbol_of(name), bytes, .is_signed = bytes >= 4,
		                   .is_guess = true };
}

struct signature guess_signature(struct module *module, uint64_t entry)
{
	static const char *const names[] = { "arg0", "arg1", "arg2", "arg3", "arg4", "arg5" };
	struct search search = { .module = module };
	vec_push(&search.paths, (struct path){ .address = entry, .unwritten = ALL_ARGUMENTS });
	/* Breadth first, so that the limit cuts off only what is far from the entry. */
	for (size_t i = 0; i < MIN(search.paths.count, INSTRUCTIONS_MAX); i++)
		step(&search, search.paths.items[i]);
	vec_free(&search.paths);
	map_free(&search.explored);

	struct signature signature = { .result = guessed("return", 4) };
	for (size_t i = 0; i < PARAMETER_REGISTERS; i++) {
		/* Past a register that nothing uses, an untouched one is most likely spare too. */
		bool follows_argument = i == 0 || signature.arguments[i - 1].name;
		if (search.widest_read[i])
			signature.arguments[i] = guessed(names[i], search.widest_read[i]);
		else if (follows_argument && (search.passed_on & (1u << i)))
			signature.arguments[i] = guessed(names[i], ABI_WORD_BYTES);
	}
	return signature;
}
