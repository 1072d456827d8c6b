#include "inject/expression.h"

#include <dwarf.h>

#define OPERANDS_MAX 16

struct machine {
	const struct expression_context *context;
	uint64_t operands[OPERANDS_MAX];
	size_t count;
	bool has_failed;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->count == OPERANDS_MAX)
		machine->has_failed = true;
	else
		machine->operands[machine->count++] = value;
}

static uint64_t peek(struct machine *machine, size_t depth)
{
	if (depth < machine->count)
		return machine->operands[machine->count - 1 - depth];
	machine->has_failed = true;
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);
	machine->count -= machine->count > 0;
	return value;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	const struct frame_registers *registers = machine->context->registers;
	if (number < DWARF_REGISTER_COUNT && (registers->known >> number & 1))
		push(machine, registers->values[number] + offset);
	else
		machine->has_failed = true;
}

static void dereference(struct machine *machine, size_t size)
{
	const struct expression_context *context = machine->context;
	uint64_t address = pop(machine), value = 0;
	if (size > sizeof(value) || !context->read(context->memory, address, &value, size))
		machine->has_failed = true;
	push(machine, value);
}

static void combine(struct machine *machine, uint8_t atom)
{
	uint64_t right = pop(machine), left = pop(machine);
	switch (atom) {
	case DW_OP_plus:
		return push(machine, left + right);
	case DW_OP_minus:
		return push(machine, left - right);
	case DW_OP_mul:
		return push(machine, left * right);
	case DW_OP_and:
		return push(machine, left & right);
	case DW_OP_or:
		return push(machine, left | right);
	case DW_OP_xor:
		return push(machine, left ^ right);
	case DW_OP_shl:
		return push(machine, left << (right % 64));
	case DW_OP_shr:
		return push(machine, left >> (right % 64));
	case DW_OP_shra:
		return push(machine, (int64_t)left >> (right % 64));
	case DW_OP_ge:
		return push(machine, (int64_t)left >= (int64_t)right);
	case DW_OP_swap:
		push(machine, right);
		return push(machine, left);
	default:
		machine->has_failed = true;
	}
}

static void execute(struct machine *machine, const Dwarf_Op *operation)
{
	switch (operation->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(machine, operation->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(machine, operation->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, operation->atom - DW_OP_breg0, operation->number);
	case DW_OP_bregx:
		return push_register(machine, operation->number, operation->number2);
	case DW_OP_regx:
		return push_register(machine, operation->number, 0);
	case DW_OP_call_frame_cfa:
		return push(machine, machine->context->cfa);
	case DW_OP_plus_uconst:
		return push(machine, pop(machine) + operation->number);
	case DW_OP_deref:
		return dereference(machine, sizeof(uint64_t));
	case DW_OP_deref_size:
		return dereference(machine, operation->number);
	case DW_OP_dup:
		return push(machine, peek(machine, 0));
	case DW_OP_over:
		return push(machine, peek(machine, 1));
	case DW_OP_drop:
		pop(machine);
		return;
	case DW_OP_nop:
	case DW_OP_stack_value:
		return;
	default:
		return combine(machine, operation->atom);
	}
}

bool expression_value(const struct expression_context *context, const Dwarf_Op *operations,
                      size_t count, uint64_t *out)
{
	struct machine machine = { .context = context };
	for (size_t i = 0; i < count && !machine.has_failed; i++)
		execute(&machine, &operations[i]);
	*out = pop(&machine);
	return !machine.has_failed;
}

bool expression_content(const struct expression_context *context, const Dwarf_Op *operations,
                        size_t count, uint64_t *out)
{
	if (!expression_value(context, operations, count, out))
		return false;
	uint8_t last = operations[count - 1].atom;
	if (last == DW_OP_stack_value || last == DW_OP_regx)
		return true;
	return context->read(context->memory, *out, out, sizeof(*out));
}
