#include "checkup/filter.h"

#include <string.h>

struct machine {
	const struct seccomp_data *call;
	uint32_t a, x, scratch[BPF_MEMWORDS];
};

static bool load(const struct machine *machine, struct sock_filter instruction, uint32_t *out)
{
	uint32_t k = instruction.k;
	switch (BPF_MODE(instruction.code)) {
	case BPF_IMM:
		*out = k;
		return true;
	case BPF_LEN:
		*out = sizeof(*machine->call);
		return true;
	case BPF_MEM:
		if (k >= BPF_MEMWORDS)
			return false;
		*out = machine->scratch[k];
		return true;
	case BPF_ABS:
		if (BPF_SIZE(instruction.code) != BPF_W || k % 4 || k >= sizeof(*machine->call))
			return false;
		memcpy(out, (const char *)machine->call + k, sizeof(*out));
		return true;
	default:
		return false;
	}
}

static bool store(struct machine *machine, uint32_t index, uint32_t value)
{
	if (index >= BPF_MEMWORDS)
		return false;
	machine->scratch[index] = value;
	return true;
}

static bool calculate(uint32_t *a, unsigned operation, uint32_t operand)
{
	switch (operation) {
	case BPF_ADD:
		*a += operand;
		return true;
	case BPF_SUB:
		*a -= operand;
		return true;
	case BPF_MUL:
		*a *= operand;
		return true;
	case BPF_DIV:
		if (!operand)
			return false;
		*a /= operand;
		return true;
	case BPF_AND:
		*a &= operand;
		return true;
	case BPF_OR:
		*a |= operand;
		return true;
	case BPF_XOR:
		*a ^= operand;
		return true;
	case BPF_LSH:
		*a <<= operand % 32;
		return true;
	case BPF_RSH:
		*a >>= operand % 32;
		return true;
	case BPF_NEG:
		*a = -*a;
		return true;
	default:
		return false;
	}
}

static bool jump(struct sock_filter instruction, uint32_t a, uint32_t operand, size_t *next)
{
	bool is_true;
	switch (BPF_OP(instruction.code)) {
	case BPF_JA:
		*next += instruction.k;
		return true;
	case BPF_JEQ:
		is_true = a == operand;
		break;
	case BPF_JGT:
		is_true = a > operand;
		break;
	case BPF_JGE:
		is_true = a >= operand;
		break;
	case BPF_JSET:
		is_true = a & operand;
		break;
	default:
		return false;
	}
	*next += is_true ? instruction.jt : instruction.jf;
	return true;
}

/* Any instruction but a return. False if it is not valid. */
static bool step(struct machine *machine, struct sock_filter instruction, size_t *next)
{
	uint32_t operand = BPF_SRC(instruction.code) == BPF_X ? machine->x : instruction.k;
	switch (BPF_CLASS(instruction.code)) {
	case BPF_LD:
		return load(machine, instruction, &machine->a);
	case BPF_LDX:
		return load(machine, instruction, &machine->x);
	case BPF_ST:
		return store(machine, instruction.k, machine->a);
	case BPF_STX:
		return store(machine, instruction.k, machine->x);
	case BPF_ALU:
		return calculate(&machine->a, BPF_OP(instruction.code), operand);
	case BPF_JMP:
		return jump(instruction, machine->a, operand, next);
	default:
		if (BPF_MISCOP(instruction.code) == BPF_TAX)
			machine->x = machine->a;
		else
			machine->a = machine->x;
		return true;
	}
}

uint32_t filter_run(const struct filter *filter, const struct seccomp_data *call)
{
	struct machine machine = { .call = call };
	for (size_t next = 0; next < filter->length;) { /* jumps only go forward */
		struct sock_filter instruction = filter->code[next++];
		if (BPF_CLASS(instruction.code) == BPF_RET)
			return BPF_RVAL(instruction.code) == BPF_A ? machine.a : instruction.k;
		if (!step(&machine, instruction, &next))
			break;
	}
	return SECCOMP_RET_KILL_PROCESS;
}

uint32_t filters_action(const filter_list *filters, const struct seccomp_data *call)
{
	uint32_t strictest = SECCOMP_RET_ALLOW;
	vec_for_each(filter, filters) {
		uint32_t action = filter_run(filter, call) & SECCOMP_RET_ACTION_FULL;
		if ((int32_t)action < (int32_t)strictest)
			strictest = action;
	}
	return strictest;
}

void filters_free(filter_list *filters)
{
	vec_for_each(filter, filters)
		free(filter->code);
	vec_free(filters);
}
