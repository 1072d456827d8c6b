/* One aggregate of some values, which can be merged with that of others. Not for quantiles. */
#pragma once

#include "query/plan.h"

typedef __int128 wide_sum __attribute__((aligned(8))); /* an arena aligns no further */

/* Zeroed, it is of no values. It borrows the text of its extreme. */
struct partial {
	uint64_t count;       /* of the values; for SUM and AVERAGE, of those that are numbers */
	wide_sum integer_sum; /* SUM and AVERAGE: the two sums together make theirs */
	double real_sum;
	struct datum extreme; /* MIN and MAX */
};

struct partial partial_of(enum aggregate_kind kind, struct datum value);
/* As if each value had come so many times. */
struct partial partial_repeat(struct partial partial, uint64_t times);
/* Returns whether it took over the other's extreme. */
bool partial_merge(struct partial *partial, enum aggregate_kind kind, const struct partial *other);
struct datum partial_finish(const struct partial *partial, enum aggregate_kind kind);

/* Counts stop at the largest integer that a query has. */
#define COUNT_MAX ((uint64_t)INT64_MAX)

static inline uint64_t count_add(uint64_t a, uint64_t b)
{
	return a > COUNT_MAX || b > COUNT_MAX - a ? COUNT_MAX : a + b;
}

static inline uint64_t count_multiply(uint64_t a, uint64_t b)
{
	return (uint64_t)MIN((__uint128_t)a * b, COUNT_MAX);
}
