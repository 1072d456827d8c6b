/* The instructions of advice, after OBSERVE has put its fields in the first registers.
 *
 * There is no jump. UNPACK runs the instructions after it once for each tuple of its input, FILTER
 * may skip them, and the last one is PACK or EMIT. */
#pragma once

#include "advice/subtotal.h"

#define CODE_REGISTERS 128
#define CODE_INSTRUCTIONS_MAX 256
#define CODE_CONSTANT_BYTES 1024
#define CODE_STAGES_MAX 16
#define CODE_INPUTS_MAX (CODE_STAGES_MAX - 1)
#define CODE_KEYS_MAX 64
#define CODE_AGGREGATES_MAX 32

/* What one run may do. Past any of these, it stops and reports LOSS_TOO_MUCH_WORK. */
#define RUN_TUPLES_MAX 1024           /* that it unpacks, each time counted */
#define RUN_TEXT_STEPS_MAX (1U << 20) /* that its operations on text could take at worst */
#define RUN_WEIGHT_MAX (1ULL << 40)   /* how many equal tuples one may stand for */

enum advice_opcode {
	OPCODE_EMIT,
	OPCODE_PACK,
	OPCODE_UNPACK, /* the next of the inputs */
	OPCODE_FILTER, /* goes on if `left` is true */
	OPCODE_CLAIM,  /* the occurrence counts as a first or most recent one, even with no tuple */
	OPCODE_CONSTANT, /* `target` is the value at constants[left + 256 * right] */
	OPCODE_COMPUTE,  /* plus an enum datum_op: `target` is that of `left` and `right` */
};

struct advice_instruction {
	uint8_t opcode;
	uint8_t target, left, right; /* registers */
};

struct code_input {
	uint8_t stage; /* that packed it */
	uint8_t first_register, value_count;
};

#define INPUT_NONE UINT8_MAX

struct code_aggregate {
	uint8_t kind;    /* enum subtotal_kind */
	uint8_t input;   /* whose tuples bring it as a subtotal, in the order of this list */
	uint8_t operand; /* with INPUT_NONE, the register to aggregate */
};

struct advice_code {
	uint8_t stage;
	uint8_t keep;         /* how many occurrences PACK keeps; 0 for all */
	uint8_t keeps_latest; /* else the first */
	uint8_t input_count, key_count, aggregate_count;
	uint16_t instruction_count;

	/* What PACK or EMIT takes. Tuples with equal keys are folded into one. */
	uint8_t keys[CODE_KEYS_MAX]; /* registers */
	struct code_aggregate aggregates[CODE_AGGREGATES_MAX];

	struct code_input inputs[CODE_INPUTS_MAX];
	struct advice_instruction instructions[CODE_INSTRUCTIONS_MAX];
	uint8_t constants[CODE_CONSTANT_BYTES]; /* as in encoding.h */
};

static inline size_t instruction_constant(struct advice_instruction instruction)
{
	return instruction.left + 256U * instruction.right;
}
