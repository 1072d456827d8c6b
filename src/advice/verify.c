/* Instructions only run forwards, so one pass shows that every index is in range, and that every
 * register is written before it is read. The second matters since old text may be gone. */
#include "advice/advice.h"
#include "advice/encoding.h"

struct check {
	const struct advice *advice;
	bool is_written[CODE_REGISTERS];
	uint32_t unpacks;
};

static bool is_bool(const bool *flag)
{
	return *(const uint8_t *)flag <= 1;
}

static bool may_read(const struct check *check, unsigned index)
{
	return index < CODE_REGISTERS && check->is_written[index];
}

/* The fields are the caller's, who may give them to other advice afterwards. */
static bool note_write(struct check *check, unsigned index)
{
	if (index < check->advice->field_count || index >= CODE_REGISTERS)
		return false;
	check->is_written[index] = true;
	return true;
}

static bool fields_are_safe(const struct advice *advice)
{
	if (advice->field_count > ADVICE_FIELDS_MAX || advice->names[ADVICE_NAMES_BYTES - 1])
		return false;
	for (uint32_t i = 0; i < advice->field_count; i++) {
		const struct advice_field *field = &advice->fields[i];
		if (field->kind > FIELD_TRACEPOINT || field->name >= ADVICE_NAMES_BYTES)
			return false;
	}
	return true;
}

static bool counts_are_safe(const struct advice_code *code)
{
	return code->stage < CODE_STAGES_MAX && code->keeps_latest <= (code->keep != 0) &&
	       code->input_count <= CODE_INPUTS_MAX && code->key_count <= CODE_KEYS_MAX &&
	       code->aggregate_count <= CODE_AGGREGATES_MAX && code->instruction_count > 0 &&
	       code->instruction_count <= CODE_INSTRUCTIONS_MAX;
}

static bool unpack_is_safe(struct check *check)
{
	const struct advice_code *code = &check->advice->code;
	if (check->unpacks == code->input_count)
		return false;
	const struct code_input *input = &code->inputs[check->unpacks++];
	for (unsigned i = 0; i < input->value_count; i++) {
		if (!note_write(check, input->first_register + i))
			return false;
	}
	return input->stage < code->stage;
}

static bool constant_is_safe(const struct advice_code *code, size_t at)
{
	if (at >= CODE_CONSTANT_BYTES)
		return false;
	struct source source = { code->constants + at, code->constants + CODE_CONSTANT_BYTES };
	struct datum constant;
	return decode_datum(&source, &constant);
}

/* Any but the last. */
static bool instruction_is_safe(struct check *check, struct advice_instruction instruction)
{
	switch (instruction.opcode) {
	case OPCODE_UNPACK:
		return unpack_is_safe(check);
	case OPCODE_FILTER:
		return may_read(check, instruction.left);
	case OPCODE_CLAIM:
		return check->advice->code.keep != 0;
	case OPCODE_CONSTANT:
		return constant_is_safe(&check->advice->code, instruction_constant(instruction)) &&
		       note_write(check, instruction.target);
	case OPCODE_COMPUTE ... OPCODE_COMPUTE + DATUM_OP_COUNT - 1:
		return may_read(check, instruction.left) && may_read(check, instruction.right) &&
		       note_write(check, instruction.target);
	default:
		return false;
	}
}

static bool aggregate_is_safe(const struct check *check, struct code_aggregate aggregate)
{
	bool is_own = aggregate.input == INPUT_NONE;
	if (aggregate.kind >= SUBTOTAL_KIND_COUNT)
		return false;
	if (aggregate.kind == SUBTOTAL_QUANTILES && (!is_own || check->advice->packs))
		return false;
	return is_own ? may_read(check, aggregate.operand) : aggregate.input < check->unpacks;
}

static bool output_is_safe(const struct check *check, struct advice_instruction last)
{
	const struct advice_code *code = &check->advice->code;
	for (unsigned i = 0; i < code->key_count; i++) {
		if (!may_read(check, code->keys[i]))
			return false;
	}
	for (unsigned i = 0; i < code->aggregate_count; i++) {
		if (!aggregate_is_safe(check, code->aggregates[i]))
			return false;
	}
	return last.opcode == (check->advice->packs ? OPCODE_PACK : OPCODE_EMIT);
}

/* Callers go by these to choose what a run is given. */
static bool flags_are_true(const struct advice *advice)
{
	return is_bool(&advice->unpacks) && is_bool(&advice->packs) &&
	       is_bool(&advice->needs_time) && advice->unpacks == (advice->code.input_count != 0) &&
	       advice->needs_time == (advice->code.keep != 0) &&
	       advice->packs >= advice->needs_time;
}

static bool advice_is_safe(const struct advice *advice)
{
	const struct advice_code *code = &advice->code;
	if (!advice->query || advice->slot >= TALLY_QUERIES_MAX || !flags_are_true(advice) ||
	    !fields_are_safe(advice) || !counts_are_safe(code))
		return false;

	struct check check;
	check.advice = advice;
	check.unpacks = 0;
	for (unsigned i = 0; i < CODE_REGISTERS; i++)
		check.is_written[i] = i < advice->field_count;

	unsigned last = code->instruction_count - 1;
	for (unsigned i = 0; i < last; i++) {
		if (!instruction_is_safe(&check, code->instructions[i]))
			return false;
	}
	return check.unpacks == code->input_count &&
	       output_is_safe(&check, code->instructions[last]);
}

bool advice_set_verify(const struct advice_set *set)
{
	if (set->count > ADVICE_MAX)
		return false;
	for (uint32_t i = 0; i < set->count; i++) {
		if (!advice_is_safe(&set->items[i]))
			return false;
	}
	return true;
}
