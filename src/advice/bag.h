/* Adding to baggage: folding equal tuples, choosing among occurrences, and noting what did not fit.
 */
#pragma once

#include "advice/block.h"

/* New tuples stop short of the end, so that those in it can still grow, and losses can be noted. */
#define BAG_TUPLES_END (BAGGAGE_BYTES_MAX - 120)

/* Adds a block to the own part. It lies elsewhere, and its size has been checked. */
void bag_add_block(struct baggage *baggage, const uint8_t *start);
/* Adds a tuple to the block at `at`, or returns false. The tuple may lie just past the baggage's
 * length. */
bool bag_add_tuple(struct baggage *baggage, uint32_t at, struct tuple tuple);
/* Never fails: with no room to name the bag, the losses are any query's. */
void bag_note_losses(struct baggage *baggage, uint64_t bag, unsigned losses);
/* Moves the own tuples of stages that keep all into their frozen blocks, if they have any. */
void bag_fold_blocks(struct baggage *baggage);
