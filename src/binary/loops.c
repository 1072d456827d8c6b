#include "binary/loops.h"

#include "binary/x86_64/instruction.h"

static bool goes_back(const struct instruction *instruction, uint64_t start, uint64_t address)
{
	if (instruction->kind != INSTRUCTION_JUMP && instruction->kind != INSTRUCTION_BRANCH)
		return false;
	return !instruction->target ||
	       (instruction->target >= start && instruction->target <= address);
}

bool function_may_loop(const struct module *module, const struct function *function)
{
	struct instruction instruction;
	for (uint64_t at = function->start; at < function->end; at += instruction.length) {
		if (!instruction_decode(module_code(module, at), at, &instruction) ||
		    goes_back(&instruction, function->start, at))
			return true;
	}
	return false;
}
