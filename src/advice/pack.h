/* PACK. A run collects its tuples in the machine, as one block, and adds that to the baggage at its
 * end. So what it unpacks stays in place meanwhile, even if it is in the same baggage. */
#pragma once

#include "advice/bag.h"
#include "advice/combination.h"

HOT_INLINE struct block pack_empty_block(const struct advice *advice)
{
	const struct advice_code *code = &advice->code;
	return block_empty(bag_name(advice->query, code->stage), code->keep, code->keeps_latest);
}

HOT_INLINE bool pack_write_tuple(struct room room, struct combination combination,
                                 struct tuple *out)
{
	const struct advice_code *code = &combination.advice->code;
	uint8_t *start = room.at;
	room.at += TUPLE_HEAD_BYTES;
	for (unsigned i = 0; i < code->key_count; i++) {
		if (!encode_datum(&room, combination_key(combination, i)))
			return false;
	}

	uint32_t keys_end = room.at - start;
	if (!encode_int(&room, combination.weight))
		return false;
	for (unsigned i = 0; i < code->aggregate_count; i++) {
		struct subtotal subtotal = { 0 };
		combination_subtotal(combination, i, &subtotal);
		if (!encode_subtotal(&room, code->aggregates[i].kind, &subtotal))
			return false;
	}
	*out = (struct tuple){ start, room.at - start, keys_end };
	tuple_set_sizes(start, out->size, keys_end);
	return true;
}

/* `packed` is empty before the first. False if there is no room. */
HOT_INLINE bool pack_combination(struct baggage *packed, struct combination combination)
{
	struct block block = pack_empty_block(combination.advice);
	uint32_t at = packed->length ? packed->length : block_size(block);
	struct room room = { packed->bytes + at, packed->bytes + BAGGAGE_BYTES_MAX };
	struct tuple tuple;
	if (RARELY(!pack_write_tuple(room, combination, &tuple)))
		return false;
	if (packed->length)
		return bag_add_tuple(packed, 0, tuple);

	if (RARELY(at + tuple.size > BAG_TUPLES_END))
		return false;
	packed->length = at + tuple.size;
	word_store(packed->bytes, block_resized(block, packed->length).head);
	return true;
}

HOT_INLINE void pack_commit(struct baggage *packed, const struct advice *advice,
                            const struct advice_occurrence *occurrence, unsigned losses)
{
	struct block block = packed->length ? block_load(packed->bytes) : pack_empty_block(advice);
	word_store(packed->bytes, block_with_losses(block, losses).head);
	if (block_keep(block))
		word_store(packed->bytes + BLOCK_HEAD_BYTES, occurrence->time_ns);
	bag_add_block(occurrence->carried, packed->bytes);
}
