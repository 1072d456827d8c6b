/* Ways to keep a part of a sequence, spread evenly over it. Unlike a fixed stride, neither falls
 * into step with any period that the sequence may have. */
#pragma once

#include "base/map.h"

#define GOLDEN_RATIO_FRACTION 0x9e3779b97f4a7c15u /* of 2^64 */

/* Keeps about this share. The first is always kept. */
static inline bool thinning_keeps(uint64_t index, double share)
{
	return (double)(index * GOLDEN_RATIO_FRACTION) * 0x1p-64 <= share;
}

struct pick {
	size_t index, run_length;
};

/* Cuts `count` things into `runs` equal runs, no more than there are things, and picks from one. */
static inline struct pick thinning_pick(size_t count, size_t runs, size_t run, uint64_t seed)
{
	size_t first = run * count / runs;
	size_t length = (run + 1) * count / runs - first;
	return (struct pick){ first + (length ? hash_pair(run, seed) % length : 0), length };
}
