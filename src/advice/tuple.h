/* A tuple in baggage. Values and numbers are as in encoding.h.
 *
 *   2 bytes     its size
 *   2 bytes     where in it the keys end
 *   values      the keys
 *   a number    its weight: how many tuples with these keys it stands for
 *   subtotals   each a byte for its kind, and then for MIN and MAX a value, for COUNT a number,
 *               and for SUM a count and a sum
 *
 * A sum is a number; or null and three numbers: its low word, its high word, and its real's bits.
 */
#pragma once

#include "advice/code.h"
#include "advice/encoding.h"

#define TUPLE_HEAD_BYTES 4

struct tuple {
	const uint8_t *start;
	uint32_t size, keys_end;
};

/* Moves past it. False at the end, and if its sizes are impossible. */
HOT_INLINE bool tuple_take(struct source *tuples, struct tuple *out)
{
	ptrdiff_t left = tuples->end - tuples->at;
	if (left < TUPLE_HEAD_BYTES)
		return false;
	uint32_t head = *(const loose_u32 *)tuples->at;
	*out = (struct tuple){ tuples->at, head & UINT16_MAX, head >> 16 };
	if (RARELY(out->size > left || out->keys_end < TUPLE_HEAD_BYTES ||
	           out->keys_end >= out->size))
		return false;
	tuples->at += out->size;
	return true;
}

HOT_INLINE void tuple_set_sizes(uint8_t *start, uint32_t size, uint32_t keys_end)
{
	*(loose_u32 *)start = size | keys_end << 16;
}

HOT_INLINE struct source tuple_keys(struct tuple tuple)
{
	return (struct source){ tuple.start + TUPLE_HEAD_BYTES, tuple.start + tuple.keys_end };
}

/* The weight and the subtotals. */
HOT_INLINE struct source tuple_tail(struct tuple tuple)
{
	return (struct source){ tuple.start + tuple.keys_end, tuple.start + tuple.size };
}

HOT_INLINE bool tuple_has_keys_of(struct tuple tuple, struct tuple other)
{
	return tuple.keys_end == other.keys_end &&
	       bytes_equal(tuple_keys(tuple).at, tuple_keys(other).at,
	                   tuple.keys_end - TUPLE_HEAD_BYTES);
}

HOT_INLINE bool decode_weight(struct source *tail, uint64_t *out)
{
	int64_t weight;
	if (RARELY(!decode_int(tail, &weight)))
		return false;
	*out = weight;
	return *out - 1 < RUN_WEIGHT_MAX;
}

HOT_INLINE bool encode_sum(struct room *room, struct subtotal_sum sum)
{
	if (sum.high == (uint64_t)((int64_t)sum.low >> 63) && !bits_of_real(sum.real))
		return encode_int(room, sum.low);
	return encode_datum(room, &(struct datum){ .type = DATUM_NULL }) &&
	       encode_int(room, sum.low) && encode_int(room, sum.high) &&
	       encode_int(room, bits_of_real(sum.real));
}

HOT_INLINE bool decode_sum(struct source *tail, struct subtotal_sum *out)
{
	int64_t low = 0, high = 0, real = 0;
	bool is_wide = tail->at < tail->end && *tail->at == TAG_NULL;
	if (RARELY(is_wide))
		tail->at++;
	if (!decode_int(tail, &low))
		return false;
	if (!RARELY(is_wide))
		high = low >> 63;
	else if (!decode_int(tail, &high) || !decode_int(tail, &real))
		return false;
	*out = (struct subtotal_sum){ low, high, real_of_bits(real) };
	return true;
}

HOT_INLINE bool encode_subtotal(struct room *room, enum subtotal_kind kind,
                                const struct subtotal *subtotal)
{
	if (RARELY(room->at == room->end))
		return false;
	*room->at++ = kind;
	if (subtotal_is_extreme(kind))
		return encode_datum(room, &subtotal->extreme);
	return encode_int(room, subtotal->count) &&
	       (kind == SUBTOTAL_COUNT || encode_sum(room, subtotal->sum));
}

/* False too if it is of another kind. */
HOT_INLINE bool decode_subtotal(struct source *tail, enum subtotal_kind kind, struct subtotal *out)
{
	if (RARELY(tail->at == tail->end || *tail->at++ != kind || kind >= SUBTOTAL_QUANTILES))
		return false;
	if (subtotal_is_extreme(kind))
		return decode_datum(tail, &out->extreme);

	int64_t count = 0;
	if (!decode_int(tail, &count))
		return false;
	out->count = count;
	out->sum = (struct subtotal_sum){ 0 };
	return kind == SUBTOTAL_COUNT || decode_sum(tail, &out->sum);
}

/* Writes the tail of a tuple that stands for both. */
bool tuple_fold_tails(struct source tail, struct source other, struct room *room);
bool tuple_is_well_formed(struct tuple tuple);
