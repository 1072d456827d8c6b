/* Runs of bytes, a word at a time and without libc. Nothing here touches a byte outside its run. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "baggage is little-endian");

#define HOT_INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));

HOT_INLINE uint64_t word_load(const uint8_t *at)
{
	return *(const loose_u64 *)at;
}

HOT_INLINE void word_store(uint8_t *at, uint64_t word)
{
	*(loose_u64 *)at = word;
}

/* Up to 8 bytes, as a number. The loads overlap. */
HOT_INLINE uint64_t word_load_short(const uint8_t *at, size_t length)
{
	if (length >= 4) {
		uint64_t high = *(const loose_u32 *)(at + length - 4);
		return *(const loose_u32 *)at | high << (8 * (length - 4));
	}
	if (length >= 2)
		return *(const loose_u16 *)at | (uint64_t)at[length - 1] << (8 * (length - 1));
	return length ? at[0] : 0;
}

/* A product's highest bits are the best mixed. They go to the bottom, to choose a chain. */
HOT_INLINE uint64_t word_mix(uint64_t hash, uint64_t word)
{
	uint64_t product = (hash ^ word) * 0x9e3779b97f4a7c15;
	return product << 11 | product >> 53;
}

HOT_INLINE uint64_t bytes_hash(const uint8_t *bytes, size_t length, uint64_t hash)
{
	if (length < 8)
		return word_mix(hash, word_load_short(bytes, length) | (uint64_t)length << 56);
	for (size_t at = 0; at < length - 8; at += 8)
		hash = word_mix(hash, word_load(bytes + at));
	return word_mix(hash + length, word_load(bytes + length - 8));
}

HOT_INLINE bool bytes_equal(const uint8_t *left, const uint8_t *right, size_t length)
{
	if (length < 8)
		return word_load_short(left, length) == word_load_short(right, length);
	for (size_t at = 0; at < length - 8; at += 8) {
		if (word_load(left + at) != word_load(right + at))
			return false;
	}
	return word_load(left + length - 8) == word_load(right + length - 8);
}

/* The runs may overlap if `to` is the lower. */
HOT_INLINE void bytes_copy(uint8_t *to, const uint8_t *from, size_t length)
{
	if (length >= 8) {
		uint64_t last = word_load(from + length - 8);
		for (size_t at = 0; at < length - 8; at += 8)
			word_store(to + at, word_load(from + at));
		word_store(to + length - 8, last);
	} else if (length >= 4) {
		uint32_t last = *(const loose_u32 *)(from + length - 4);
		*(loose_u32 *)to = *(const loose_u32 *)from;
		*(loose_u32 *)(to + length - 4) = last;
	} else {
		for (size_t at = 0; at < length; at++)
			to[at] = from[at];
	}
}

/* Both runs are in one array, and may overlap. */
static inline void bytes_move(uint8_t *to, const uint8_t *from, size_t length)
{
	if (to <= from) {
		bytes_copy(to, from, length);
		return;
	}
	for (; length >= 8; length -= 8)
		word_store(to + length - 8, word_load(from + length - 8));
	for (; length; length--)
		to[length - 1] = from[length - 1];
}

union real_bits {
	double real;
	uint64_t bits;
};

HOT_INLINE uint64_t bits_of_real(double real)
{
	return (union real_bits){ .real = real }.bits;
}

HOT_INLINE double real_of_bits(uint64_t bits)
{
	return (union real_bits){ .bits = bits }.real;
}
