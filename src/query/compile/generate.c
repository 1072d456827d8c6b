/* The registers hold the stage's fields, then each input's keys, and then a stack of results. */
#include "query/compile/generate.h"

#include "advice/encoding.h"

_Static_assert(PLAN_STAGES_MAX <= CODE_STAGES_MAX, "a block of baggage can name every stage");

struct generator {
	const struct blueprint *blueprint;
	uint32_t stage;
	struct advice_code *code;
	struct room constants;
	uint32_t free_register;
	/* The first limit that was passed. Generation goes on, and its result is thrown away. */
	const char *excess;
	unsigned limit;
};

static bool fits(struct generator *generator, bool has_room, unsigned limit, const char *what)
{
	if (!has_room && !generator->excess) {
		generator->excess = what;
		generator->limit = limit;
	}
	return has_room;
}

static uint8_t take_registers(struct generator *generator, size_t count)
{
	uint32_t first = generator->free_register;
	generator->free_register += count;
	fits(generator, generator->free_register <= CODE_REGISTERS, CODE_REGISTERS,
	     "values at once");
	return first;
}

static void add(struct generator *generator, struct advice_instruction instruction)
{
	struct advice_code *code = generator->code;
	if (fits(generator, code->instruction_count < CODE_INSTRUCTIONS_MAX, CODE_INSTRUCTIONS_MAX,
	         "instructions"))
		code->instructions[code->instruction_count++] = instruction;
}

static uint8_t add_constant(struct generator *generator, const struct datum *constant)
{
	size_t at = generator->constants.at - generator->code->constants;
	fits(generator, encode_datum(&generator->constants, constant), CODE_CONSTANT_BYTES,
	     "bytes of constants");
	uint8_t target = take_registers(generator, 1);
	add(generator, (struct advice_instruction){ OPCODE_CONSTANT, target, at % 256, at / 256 });
	return target;
}

static bool find_register(const struct generator *generator, const struct expr *expr, uint8_t *out)
{
	if (expr->kind == EXPR_FIELD && expr->stage == generator->stage) {
		*out = expr->index;
		return true;
	}
	for (uint32_t i = 0; i < generator->code->input_count; i++) {
		const struct code_input *input = &generator->code->inputs[i];
		const struct stage_tasks *source = &generator->blueprint->stages[input->stage];
		for (size_t key = 0; key < source->keys.count; key++) {
			if (plan_same_expr(source->keys.items[key], expr)) {
				*out = input->first_register + key;
				return true;
			}
		}
	}
	return false;
}

/* Returns the register that will hold its value. */
static uint8_t add_expr(struct generator *generator, const struct expr *expr)
{
	uint8_t target = 0;
	if (find_register(generator, expr, &target))
		return target;
	if (expr->kind == EXPR_CONSTANT)
		return add_constant(generator, &expr->constant);

	uint32_t free_before = generator->free_register;
	uint8_t left = add_expr(generator, expr->left);
	uint8_t right = expr->right ? add_expr(generator, expr->right) : left;
	generator->free_register = free_before;
	target = take_registers(generator, 1);
	add(generator,
	    (struct advice_instruction){ OPCODE_COMPUTE + expr->op, target, left, right });
	return target;
}

static void add_step(struct generator *generator, const struct step *step)
{
	struct advice_code *code = generator->code;
	struct advice_instruction instruction = { .opcode = step->opcode };
	if (step->opcode == OPCODE_UNPACK) {
		size_t count = generator->blueprint->stages[step->input].keys.count;
		code->inputs[code->input_count++] =
			(struct code_input){ step->input, take_registers(generator, count), count };
	} else if (step->opcode == OPCODE_FILTER) {
		uint32_t free_before = generator->free_register;
		instruction.left = add_expr(generator, step->filter);
		generator->free_register = free_before;
	}
	add(generator, instruction);
}

static struct code_aggregate add_cell(struct generator *generator, uint32_t index)
{
	const struct cell *cell = &generator->blueprint->cells.items[index];
	uint32_t source = blueprint_cell_input(generator->blueprint, generator->stage, index);
	for (uint8_t i = 0; i < generator->code->input_count; i++) {
		if (generator->code->inputs[i].stage == source)
			return (struct code_aggregate){ cell->kind, .input = i };
	}
	return (struct code_aggregate){ cell->kind, INPUT_NONE,
		                        add_expr(generator, cell->operand) };
}

static void add_output(struct generator *generator)
{
	const struct blueprint *blueprint = generator->blueprint;
	const struct stage_tasks *tasks = &blueprint->stages[generator->stage];
	struct advice_code *code = generator->code;
	if (!fits(generator, tasks->keys.count <= CODE_KEYS_MAX, CODE_KEYS_MAX,
	          "values in a tuple"))
		return;

	vec_for_each(key, &tasks->keys)
		code->keys[code->key_count++] = add_expr(generator, *key);
	for (uint32_t i = 0; i < blueprint->cells.count; i++) {
		if (has_bit(tasks->cells, i))
			code->aggregates[code->aggregate_count++] = add_cell(generator, i);
	}
	bool is_sink = blueprint->plan->stages[generator->stage].next == STAGE_NONE;
	add(generator,
	    (struct advice_instruction){ .opcode = is_sink ? OPCODE_EMIT : OPCODE_PACK });
}

int generate_code(const struct blueprint *blueprint, uint32_t stage, struct advice_code *code,
                  struct error *err)
{
	const struct plan_stage *planned = &blueprint->plan->stages[stage];
	struct generator generator = {
		.blueprint = blueprint,
		.stage = stage,
		.code = code,
		.constants = { code->constants, code->constants + CODE_CONSTANT_BYTES },
		.free_register = planned->field_count,
	};
	code->stage = stage;
	if (stage_chooses(planned)) {
		/* Baggage is full before it holds that many, and then says so. */
		code->keep = MIN(planned->choice_count, UINT8_MAX);
		code->keeps_latest = planned->choice == CHOICE_MOST_RECENT;
	}

	vec_for_each(step, &blueprint->stages[stage].steps)
		add_step(&generator, step);
	add_output(&generator);
	if (generator.excess)
		return error_set(err, -E2BIG, "it needs more than %u %s", generator.limit,
		                 generator.excess);
	return 0;
}
