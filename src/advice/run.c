/* The interpreter. It relies on the verifier for all that is in the advice, and on nothing that is
 * in baggage or in a tally. */
#include "advice/emit.h"
#include "advice/pack.h"

struct run {
	const struct advice *advice;
	struct advice_machine *machine;
	const struct advice_occurrence *occurrence;
	unsigned depth; /* how many UNPACKs are under way */
	unsigned losses;
	uint32_t tuples_left, text_steps_left;
	bool has_claimed;
};

HOT_INLINE void give_up(struct run *run)
{
	run->losses |= LOSS_BIT(LOSS_TOO_MUCH_WORK);
	run->depth = 0;
}

HOT_INLINE bool load_tuple(const struct run *run, unsigned index, struct tuple tuple)
{
	const struct advice_code *code = &run->advice->code;
	struct advice_machine *machine = run->machine;
	struct code_input input = code->inputs[index];

	struct source keys = tuple_keys(tuple);
	for (unsigned i = 0; i < input.value_count; i++) {
		if (!decode_datum(&keys, &machine->registers[input.first_register + i]))
			return false;
	}
	struct source tail = tuple_tail(tuple);
	if (keys.at != keys.end || !decode_weight(&tail, &machine->cursors[index].weight))
		return false;
	for (unsigned i = 0; i < code->aggregate_count; i++) {
		if (code->aggregates[i].input == index &&
		    !decode_subtotal(&tail, code->aggregates[i].kind, &machine->subtotals[i]))
			return false;
	}
	return tail.at == tail.end;
}

/* Moves the cursor to the tuples of the input's next block, and takes on the losses on its way. */
HOT_INLINE bool enter_next_block(struct run *run, unsigned index)
{
	const struct baggage *seen = run->occurrence->seen;
	struct input_cursor *cursor = &run->machine->cursors[index];
	uint64_t bag = bag_name(run->advice->query, run->advice->code.inputs[index].stage);

	uint32_t at = cursor->block_end;
	for (struct block block; block_at(seen, at, &block); at += block_size(block)) {
		if (block_bag(block) == bag) {
			run->losses |= block_losses(block);
			cursor->at = at + block_tuples_offset(block);
			cursor->block_end = at + block_size(block);
			return true;
		}
		if (RARELY(block_query(block) == BLOCK_ANY_QUERY))
			run->losses |= block_losses(block);
	}
	if (RARELY(at != seen->length))
		run->losses |= LOSS_BIT(LOSS_MISSED);
	return false;
}

HOT_INLINE bool unpack_next(struct run *run, unsigned index)
{
	const uint8_t *bytes = run->occurrence->seen->bytes;
	struct input_cursor *cursor = &run->machine->cursors[index];
	for (;;) {
		while (cursor->at == cursor->block_end) {
			if (!enter_next_block(run, index))
				return false;
		}
		struct source tuples = { bytes + cursor->at, bytes + cursor->block_end };
		struct tuple tuple;
		if (tuple_take(&tuples, &tuple) && load_tuple(run, index, tuple)) {
			cursor->at += tuple.size;
			return true;
		}
		run->losses |= LOSS_BIT(LOSS_MISSED);
		cursor->at = cursor->block_end;
	}
}

/* Goes back to the innermost UNPACK that has another tuple. NULL if there is none. */
HOT_INLINE const struct advice_instruction *resume(struct run *run)
{
	for (; run->depth; run->depth--) {
		if (!unpack_next(run, run->depth - 1))
			continue;
		if (RARELY(!run->tuples_left--)) {
			give_up(run);
			return NULL;
		}
		return &run->advice->code
		                .instructions[run->machine->cursors[run->depth - 1].resume];
	}
	return NULL;
}

HOT_INLINE uint64_t text_steps(enum datum_op op, const struct datum *left,
                               const struct datum *right)
{
	uint64_t first = left->type == DATUM_TEXT ? left->length : 0;
	uint64_t second = right->type == DATUM_TEXT ? right->length : 0;
	bool searches = op == DATUM_LIKE || op == DATUM_MATCHES || op == DATUM_CONTAINS;
	return first + second + (searches ? first * second : 0);
}

HOT_INLINE bool compute(struct run *run, struct advice_instruction instruction)
{
	struct datum *registers = run->machine->registers;
	const struct datum *left = &registers[instruction.left];
	const struct datum *right = &registers[instruction.right];
	enum datum_op op = instruction.opcode - OPCODE_COMPUTE;
	uint64_t steps = text_steps(op, left, right);
	if (RARELY(steps > run->text_steps_left)) {
		give_up(run);
		return false;
	}
	run->text_steps_left -= steps;
	registers[instruction.target] = datum_apply(op, *left, *right);
	return true;
}

HOT_INLINE void load_constant(const struct run *run, struct advice_instruction instruction)
{
	const uint8_t *constants = run->advice->code.constants;
	struct source source = { constants + instruction_constant(instruction),
		                 constants + CODE_CONSTANT_BYTES };
	decode_datum(&source, &run->machine->registers[instruction.target]);
}

HOT_INLINE void put_out(struct run *run)
{
	uint64_t weight = 1;
	for (unsigned i = 0; i < run->depth; i++) {
		if (RARELY(__builtin_mul_overflow(weight, run->machine->cursors[i].weight,
		                                  &weight) ||
		           weight > RUN_WEIGHT_MAX)) {
			give_up(run);
			return;
		}
	}

	run->has_claimed = true; /* even if its tuple finds no room */
	if (!run->advice->packs) {
		if (RARELY(!emit_combination(run->occurrence->tally, run->advice, run->machine,
		                             weight)))
			run->losses |= LOSS_BIT(LOSS_TALLY_FULL);
	} else if (RARELY(!pack_combination(
			   &run->machine->packed,
			   (struct combination){ run->advice, run->machine, weight }))) {
		run->losses |= LOSS_BIT(LOSS_BAGGAGE_FULL);
	}
}

/* Returns whether the next instruction follows. If not, the run goes on with another tuple. */
HOT_INLINE bool execute(struct run *run, const struct advice_instruction *instruction)
{
	if (instruction->opcode <= OPCODE_PACK) {
		put_out(run);
		return false;
	}
	if (instruction->opcode == OPCODE_UNPACK) {
		struct input_cursor *cursor = &run->machine->cursors[run->depth++];
		cursor->at = cursor->block_end = 0;
		cursor->resume = instruction + 1 - run->advice->code.instructions;
		return false;
	}
	switch (instruction->opcode) {
	case OPCODE_FILTER:
		return datum_is_true(run->machine->registers[instruction->left]);
	case OPCODE_CLAIM:
		run->has_claimed = true;
		return true;
	case OPCODE_CONSTANT:
		load_constant(run, *instruction);
		return true;
	default:
		return compute(run, *instruction);
	}
}

HOT_INLINE void finish(const struct run *run)
{
	const struct advice *advice = run->advice;
	struct baggage *packed = &run->machine->packed;
	if (!advice->packs) {
		for (unsigned left = run->losses; left; left &= left - 1)
			tally_count_loss(run->occurrence->tally, advice->slot, __builtin_ctz(left));
	} else if (run->has_claimed) {
		pack_commit(packed, advice, run->occurrence, run->losses);
	} else if (run->losses) {
		bag_note_losses(run->occurrence->carried,
		                bag_name(advice->query, advice->code.stage), run->losses);
	}
}

void advice_run(const struct advice *advice, struct advice_machine *machine,
                const struct advice_occurrence *occurrence)
{
	struct run run = {
		.advice = advice,
		.machine = machine,
		.occurrence = occurrence,
		.tuples_left = RUN_TUPLES_MAX,
		.text_steps_left = RUN_TEXT_STEPS_MAX,
	};
	baggage_clear(&machine->packed);

	const struct advice_instruction *next = advice->code.instructions;
	do
		next = execute(&run, next) ? next + 1 : resume(&run);
	while (next);
	finish(&run);
}
