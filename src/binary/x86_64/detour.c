#include "binary/x86_64/detour.h"

#include <assert.h>

#include "binary/x86_64/decoder.h"
#include "binary/x86_64/instruction.h"

/* The most that one instruction grows to, with a jump after it. */
#define EXPANSION_BYTES_MAX 48

#define MODRM_REG_MASK 0x38
#define MODRM_REG_PUSH 0x30

#define EMIT(detour, ...)                                                                          \
	emit(detour, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* An instruction of a window, where it was. */
struct original {
	const uint8_t *bytes;
	uint64_t end;
	struct instruction summary;
	ZydisDecodedInstruction encoding;
};

static void emit(struct detour *detour, const uint8_t *bytes, size_t length)
{
	assert(detour->length + length <= DETOUR_BYTES_MAX);
	memcpy(detour->bytes + detour->length, bytes, length);
	detour->length += length;
}

static void write_number(uint8_t *out, uint64_t number, size_t length)
{
	for (size_t i = 0; i < length; i++)
		out[i] = number >> (8 * i);
}

static void emit_number(struct detour *detour, uint64_t number, size_t length)
{
	uint8_t bytes[sizeof(number)];
	write_number(bytes, number, length);
	emit(detour, bytes, length);
}

static uint64_t next_address(const struct detour *detour)
{
	return detour->address + detour->length;
}

static bool write_distance(uint8_t *out, uint64_t from, uint64_t to)
{
	int64_t distance = to - from;
	if (distance < INT32_MIN || distance > INT32_MAX)
		return false;
	write_number(out, distance, sizeof(int32_t));
	return true;
}

bool detour_patch(uint8_t out[static DETOUR_JUMP_BYTES], uint64_t from, uint64_t to)
{
	out[0] = 0xe9;
	return write_distance(out + 1, from + DETOUR_JUMP_BYTES, to);
}

void detour_jump(struct detour *detour, uint64_t target)
{
	uint8_t near[DETOUR_JUMP_BYTES];
	if (detour_patch(near, next_address(detour), target)) {
		emit(detour, near, sizeof(near));
		return;
	}
	EMIT(detour, 0xff, 0x25, 0, 0, 0, 0); /* jmp *0(%rip) */
	emit_number(detour, target, 8);
}

/* In one store, since a load that spans two stores stalls. */
static void store_word(struct detour *detour, uint64_t word)
{
	if (word <= INT32_MAX) {
		EMIT(detour, 0x48, 0xc7, 0x44, 0x24, 0xf0); /* movq $word, -16(%rsp) */
		emit_number(detour, word, 4);
		return;
	}
	EMIT(detour, 0x50);       /* push %rax */
	EMIT(detour, 0x48, 0xb8); /* movabs $word, %rax */
	emit_number(detour, word, 8);
	EMIT(detour, 0x48, 0x89, 0x44, 0x24, 0xf8); /* mov %rax, -8(%rsp) */
	EMIT(detour, 0x58);                         /* pop %rax */
}

void detour_store_number(struct detour *detour, uint32_t number)
{
	EMIT(detour, 0x48, 0xc7, 0x44, 0x24, 0xf0); /* movq $number, -16(%rsp) */
	emit_number(detour, number, 4);
	if (number > INT32_MAX)                                   /* its sign was extended */
		EMIT(detour, 0xc7, 0x44, 0x24, 0xf4, 0, 0, 0, 0); /* movl $0, -12(%rsp) */
}

/* Points the copy that ends the detour at what the original refers to. */
static bool retarget_operand(struct detour *detour, const struct original *original)
{
	const ZydisDecodedInstruction *encoding = &original->encoding;
	if (!is_rip_relative(encoding))
		return true;
	size_t from_end = encoding->length - encoding->raw.disp.offset;
	return write_distance(detour->bytes + detour->length - from_end, next_address(detour),
	                      original->summary.reference);
}

/* The others, such as notrack and bnd, mean something else on a push or nothing at all. */
static bool is_addressing_prefix(uint8_t prefix)
{
	return prefix == 0x64 || prefix == 0x65 || prefix == 0x67; /* %fs, %gs, addr32 */
}

/* `push` takes the same operands as `call`, and like it reads them before %rsp moves. */
static bool store_callee(struct detour *detour, const struct original *call)
{
	const ZydisDecodedInstruction *encoding = &call->encoding;
	if (encoding->raw.imm[0].is_relative) {
		store_word(detour, call->summary.target);
		return true;
	}
	for (size_t i = 0; i < encoding->raw.prefix_count; i++)
		if (is_addressing_prefix(call->bytes[i]))
			EMIT(detour, call->bytes[i]);
	if (encoding->attributes & ZYDIS_ATTRIB_HAS_REX)
		EMIT(detour, call->bytes[encoding->raw.rex.offset]);
	size_t modrm = encoding->raw.modrm.offset;
	EMIT(detour, 0xff, (call->bytes[modrm] & ~MODRM_REG_MASK) | MODRM_REG_PUSH);
	emit(detour, call->bytes + modrm + 1, encoding->length - modrm - 1);
	if (!retarget_operand(detour, call))
		return false;
	EMIT(detour, 0x8f, 0x44, 0x24, 0xf0); /* pop -16(%rsp) */
	return true;
}

static bool emulate_call(struct detour *detour, const struct original *call)
{
	if (!store_callee(detour, call))
		return false;
	EMIT(detour, 0xff, 0x35, 4, 0, 0, 0); /* push the word after the jump */
	EMIT(detour, 0xff, 0x64, 0x24, 0xf8); /* jmp *-8(%rsp) */
	emit_number(detour, call->end, 8);
	return true;
}

/* jrcxz and loop have neither a long form nor an opposite, so every branch hops to a jump. */
static void move_branch(struct detour *detour, const struct original *branch)
{
	const ZydisDecodedInstruction *encoding = &branch->encoding;
	bool is_long = encoding->opcode_map == ZYDIS_OPCODE_MAP_0F;
	if (encoding->attributes & ZYDIS_ATTRIB_HAS_ADDRESSSIZE)
		EMIT(detour, 0x67); /* it tests %ecx */
	EMIT(detour, is_long ? 0x70 | (encoding->opcode & 0x0f) : encoding->opcode, 2);
	EMIT(detour, 0xeb, 0); /* jmp over the next */
	size_t jump_start = detour->length;
	detour_jump(detour, branch->summary.target);
	detour->bytes[jump_start - 1] = detour->length - jump_start;
}

static bool move_instruction(struct detour *detour, const struct original *original)
{
	enum instruction_kind kind = original->summary.kind;
	if (kind == INSTRUCTION_CALL)
		return emulate_call(detour, original);
	if (!original->encoding.raw.imm[0].is_relative) {
		emit(detour, original->bytes, original->encoding.length);
		return retarget_operand(detour, original);
	}
	if (kind == INSTRUCTION_JUMP)
		detour_jump(detour, original->summary.target);
	else if (kind == INSTRUCTION_BRANCH)
		move_branch(detour, original);
	return kind == INSTRUCTION_JUMP || kind == INSTRUCTION_BRANCH;
}

/* Takes the first instruction off a window that ends at `end`, if the detour has room for it. */
static bool take(const struct detour *detour, struct slice *window, uint64_t end,
                 struct original *out)
{
	if (detour->length + EXPANSION_BYTES_MAX > DETOUR_BYTES_MAX ||
	    !instruction_decode(*window, end - window->length, &out->summary) ||
	    !decode_minimal(*window, &out->encoding))
		return false;
	out->bytes = (const uint8_t *)window->data;
	*window = slice_range(*window, out->summary.length, window->length);
	out->end = end - window->length;
	return true;
}

bool detour_move(struct detour *detour, struct slice window, uint64_t from)
{
	uint64_t end = from + window.length;
	while (window.length) {
		struct original original;
		if (!take(detour, &window, end, &original) || !move_instruction(detour, &original))
			return false;
		enum instruction_kind kind = original.summary.kind;
		if (kind == INSTRUCTION_CALL)
			return !window.length;
		if (kind == INSTRUCTION_JUMP || kind == INSTRUCTION_RETURN)
			return true; /* the rest is padding */
	}
	detour_jump(detour, end);
	return true;
}

bool detour_prepare_call(struct detour *detour, struct slice window, uint64_t from)
{
	uint64_t end = from + window.length;
	struct original original;
	while (take(detour, &window, end, &original)) {
		if (original.summary.kind == INSTRUCTION_CALL)
			return !window.length && store_callee(detour, &original);
		if (!move_instruction(detour, &original))
			break;
	}
	return false;
}
