/* Instructions, described so that the rest of the folder need not know the instruction set. */
#pragma once

#include "base/slice.h"

enum instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH, /* a conditional jump */
	INSTRUCTION_RETURN,
	INSTRUCTION_PADDING,
	INSTRUCTION_LANDING, /* endbr64 */
	INSTRUCTION_PINNED,  /* its address matters: a system call, a trap, a transaction */
	INSTRUCTION_ALIEN,   /* no program has it, so these bytes are data */
};

struct instruction {
	enum instruction_kind kind;
	uint8_t length;
	uint64_t target;    /* where it goes, if it says so itself; or 0 */
	uint64_t reference; /* the address of an operand that is relative to it; or 0 */
	uint64_t constant;  /* an immediate that is wide enough for an address; or 0 */
	bool takes_address; /* it computes `reference`, and does not read there */
};

/* The instruction that starts `code`, which lies at `address`. It is fast, and skips operands. */
bool instruction_decode(struct slice code, uint64_t address, struct instruction *out);

/* Each looks at the operands of the instruction that starts `code`. */
bool instruction_reads_below_stack(struct slice code);
bool instruction_releases_stack(struct slice code);
bool instruction_may_call_tls_descriptor(struct slice code);

/* glibc jumps over a `lock` while a process has one thread. */
static inline bool byte_is_skippable_prefix(uint8_t byte)
{
	return byte == 0xf0;
}

/* Whether a function starts by fetching its return address, as setjmp and vfork do. */
bool code_fetches_return_address(struct slice code);
/* The slot that a PLT stub jumps through; or 0. */
uint64_t code_stub_slot(struct slice code, uint64_t address);
/* Whether any bytes read as a long jump to between `start` and `end`. It decodes nothing. */
bool code_may_jump_into(struct slice code, uint64_t address, uint64_t start, uint64_t end);
