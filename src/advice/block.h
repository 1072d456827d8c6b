/* Baggage is a run of blocks, each with tuples that one stage of one query packed.
 *
 * A stage that keeps all has at most one block in each part of the baggage. A stage that keeps the
 * first or latest N has a block for each occurrence, and at most N in both parts together; there
 * the time of the occurrence, in 8 bytes, lies between the head and the tuples. */
#pragma once

#include "advice/baggage.h"
#include "advice/tally.h"
#include "advice/tuple.h"

#define BLOCK_HEAD_BYTES 8
#define BLOCK_TIME_BYTES 8
#define BLOCK_ANY_QUERY 0 /* a block that only tells of losses, which may be any query's */

#define LOSS_BIT(loss) (1U << (loss))

/* The head, from the lowest bit: query 32, stage 4, keeps_latest 1, losses 3, keep 8, size 16. */
struct block {
	uint64_t head;
};

enum {
	BLOCK_STAGE_SHIFT = 32,
	BLOCK_LATEST_SHIFT = 36,
	BLOCK_LOSSES_SHIFT = 37,
	BLOCK_KEEP_SHIFT = 40,
	BLOCK_SIZE_SHIFT = 48,
};

HOT_INLINE uint64_t bits_below(unsigned shift)
{
	return (1ULL << shift) - 1;
}

/* A bag is all the blocks of one stage of one query. */
HOT_INLINE uint64_t bag_name(uint32_t query, unsigned stage)
{
	return query | (uint64_t)stage << BLOCK_STAGE_SHIFT;
}

HOT_INLINE uint64_t block_bag(struct block block)
{
	return block.head & bits_below(BLOCK_LATEST_SHIFT);
}

HOT_INLINE uint32_t block_query(struct block block)
{
	return (uint32_t)block.head;
}

HOT_INLINE bool block_keeps_latest(struct block block)
{
	return block.head >> BLOCK_LATEST_SHIFT & 1;
}

HOT_INLINE unsigned block_losses(struct block block)
{
	return (block.head & bits_below(BLOCK_KEEP_SHIFT)) >> BLOCK_LOSSES_SHIFT;
}

HOT_INLINE unsigned block_keep(struct block block)
{
	return (uint8_t)(block.head >> BLOCK_KEEP_SHIFT);
}

HOT_INLINE uint32_t block_size(struct block block)
{
	return block.head >> BLOCK_SIZE_SHIFT;
}

HOT_INLINE uint32_t block_tuples_offset(struct block block)
{
	return BLOCK_HEAD_BYTES + (block_keep(block) ? BLOCK_TIME_BYTES : 0);
}

HOT_INLINE struct block block_resized(struct block block, uint64_t size)
{
	return (struct block){ (block.head & bits_below(BLOCK_SIZE_SHIFT)) |
		               size << BLOCK_SIZE_SHIFT };
}

HOT_INLINE struct block block_with_losses(struct block block, uint64_t losses)
{
	return (struct block){ block.head | losses << BLOCK_LOSSES_SHIFT };
}

HOT_INLINE struct block block_empty(uint64_t bag, uint64_t keep, uint64_t keeps_latest)
{
	struct block block = { bag | keep << BLOCK_KEEP_SHIFT |
		               keeps_latest << BLOCK_LATEST_SHIFT };
	return block_resized(block, block_tuples_offset(block));
}

/* Of the same bag, and kept by the same rule. */
HOT_INLINE bool block_is_like(struct block block, struct block other)
{
	uint64_t ignored = ~bits_below(BLOCK_SIZE_SHIFT) |
	                   (bits_below(BLOCK_KEEP_SHIFT) & ~bits_below(BLOCK_LOSSES_SHIFT));
	return !((block.head ^ other.head) & ~ignored);
}

HOT_INLINE struct block block_load(const uint8_t *start)
{
	return (struct block){ word_load(start) };
}

HOT_INLINE int64_t block_time(const uint8_t *start)
{
	return word_load(start + BLOCK_HEAD_BYTES);
}

HOT_INLINE struct source block_tuples(const uint8_t *start, struct block block)
{
	return (struct source){ start + block_tuples_offset(block), start + block_size(block) };
}

HOT_INLINE uint32_t baggage_length(const struct baggage *baggage)
{
	return baggage->length <= BAGGAGE_BYTES_MAX ? baggage->length : 0;
}

HOT_INLINE uint32_t baggage_own_start(const struct baggage *baggage)
{
	uint32_t length = baggage_length(baggage);
	return baggage->frozen <= length ? baggage->frozen : length;
}

/* False at the end, and if the block's size is impossible. */
HOT_INLINE bool block_at(const struct baggage *baggage, uint32_t at, struct block *out)
{
	uint32_t length = baggage_length(baggage);
	if (at + BLOCK_HEAD_BYTES > length)
		return false;
	*out = block_load(baggage->bytes + at);
	return block_size(*out) >= block_tuples_offset(*out) && at + block_size(*out) <= length;
}
