/* Keeps a share of a sequence, spread evenly over it. Unlike a stride, the golden ratio falls into
 * step with no period that the sequence may have. The first is always kept. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GOLDEN_RATIO_FRACTION 0x9e3779b97f4a7c15u /* of 2^64 */

static inline bool thinning_keeps(uint64_t index, double share)
{
	return (double)(index * GOLDEN_RATIO_FRACTION) * 0x1p-64 <= share;
}
