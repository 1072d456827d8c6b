/* Baggage in a header: a digit for the version, two digits for the length of the frozen part, and
 * then the bytes. The digits are those of base64url, which needs no escape there, and no padding.
 */
#include "advice/block.h"

#define VERSION '1'
#define PREFIX_LENGTH 3
#define DIGIT_BITS 6
#define DIGIT_MASK 63

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* Each digit's value plus one, so that 0 is left for other characters. */
#define TWO(digit, value) [digit] = (value) + 1, [(digit) + 1] = (value) + 2
#define TEN(digit, value)                                                                          \
	TWO(digit, value), TWO((digit) + 2, (value) + 2), TWO((digit) + 4, (value) + 4),           \
		TWO((digit) + 6, (value) + 6), TWO((digit) + 8, (value) + 8)
#define LETTERS(digit, value)                                                                      \
	TEN(digit, value), TEN((digit) + 10, (value) + 10), TWO((digit) + 20, (value) + 20),       \
		TWO((digit) + 22, (value) + 22), TWO((digit) + 24, (value) + 24)

static const uint8_t values_plus_one[256] = {
	LETTERS('A', 0), LETTERS('a', 26), TEN('0', 52), ['-'] = 63, ['_'] = 64,
};

/* The first `count` of the four digits that hold three bytes. */
HOT_INLINE char *put_digits(char *out, uint32_t group, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		out[i] = digits[group >> (18 - DIGIT_BITS * i) & DIGIT_MASK];
	return out + count;
}

/* More than 24 bits if one of them is no digit. */
HOT_INLINE uint64_t get_digits(const char *text, size_t count)
{
	uint64_t group = 0;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		group |= (values_plus_one[(uint8_t)text[i]] - 1ULL) << (18 - DIGIT_BITS * i);
	return group;
}

size_t baggage_format(const struct baggage *baggage, char out[static BAGGAGE_TEXT_MAX])
{
	size_t left = baggage_length(baggage);
	if (!left)
		return 0;

	out[0] = VERSION;
	char *end = put_digits(out + 1, baggage_own_start(baggage) << 12, 2);
	const uint8_t *at = baggage->bytes;
	for (; left >= 3; left -= 3, at += 3)
		end = put_digits(end, at[0] << 16 | at[1] << 8 | at[2], 4);
	if (left)
		end = put_digits(end, at[0] << 16 | (left == 2 ? at[1] << 8 : 0), left + 1);
	return end - out;
}

static bool parse_bytes(uint8_t *out, const char *text, size_t left)
{
	uint64_t all = 0;
	for (; left >= 4; left -= 4, text += 4) {
		uint64_t group = get_digits(text, 4);
		*out++ = group >> 16;
		*out++ = group >> 8;
		*out++ = group;
		all |= group;
	}
	uint64_t group = get_digits(text, left);
	if (left > 1)
		out[0] = group >> 16;
	if (left > 2)
		out[1] = group >> 8;
	uint64_t spare_bits = group & (left == 3 ? UINT8_MAX : UINT16_MAX);
	return !((all | group) >> 24) && left != 1 && !spare_bits;
}

static bool block_is_well_formed(const uint8_t *start, struct block block)
{
	if (block_keeps_latest(block) && !block_keep(block))
		return false;
	if (block_query(block) == BLOCK_ANY_QUERY)
		return block_bag(block) == BLOCK_ANY_QUERY && block_size(block) == BLOCK_HEAD_BYTES;

	struct source tuples = block_tuples(start, block);
	for (struct tuple tuple; tuple_take(&tuples, &tuple);) {
		if (!tuple_is_well_formed(tuple))
			return false;
	}
	return tuples.at == tuples.end;
}

static bool is_well_formed(const struct baggage *baggage)
{
	bool parts_between_blocks = baggage->frozen == baggage->length;
	uint32_t at = 0;
	for (struct block block; block_at(baggage, at, &block); at += block_size(block)) {
		if (!block_is_well_formed(baggage->bytes + at, block))
			return false;
		parts_between_blocks |= at == baggage->frozen;
	}
	return at == baggage->length && parts_between_blocks;
}

bool baggage_parse(struct baggage *out, const char *text, size_t length)
{
	baggage_clear(out);
	if (!length)
		return true;
	if (length <= PREFIX_LENGTH || length > PREFIX_LENGTH + BAGGAGE_BYTES_MAX / 3 * 4)
		return false;
	if (text[0] != VERSION ||
	    !parse_bytes(out->bytes, text + PREFIX_LENGTH, length - PREFIX_LENGTH))
		return false;

	out->length = (length - PREFIX_LENGTH) * 3 / 4;
	out->frozen = get_digits(text + 1, 2) >> 12;
	bool is_valid = is_well_formed(out);
	if (!is_valid)
		baggage_clear(out);
	return is_valid;
}
