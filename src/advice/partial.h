/* A partial aggregate: what some tuples add to a COUNT, SUM, MIN or MAX. */
#pragma once

#include "advice/datum.h"

enum partial_kind {
	PARTIAL_COUNT,
	PARTIAL_SUM, /* with its count, it is also an average */
	PARTIAL_MIN,
	PARTIAL_MAX,
	PARTIAL_QUANTILES, /* only in a tally */
	PARTIAL_KIND_COUNT,
};

/* Integers are summed apart from reals, in 128 bits, so that their sum is exact in any order. */
struct partial_sum {
	uint64_t low, high;
	double real;
};

struct partial {
	uint64_t count; /* of the values in it; of a MIN or MAX, only whether there are any */
	union {
		struct partial_sum sum;
		struct datum extreme;
	};
};

static inline __uint128_t partial_sum_integer(const struct partial_sum *sum)
{
	return (__uint128_t)sum->high << 64 | sum->low;
}

static inline void partial_sum_set_integer(struct partial_sum *sum, __uint128_t integer)
{
	sum->low = (uint64_t)integer;
	sum->high = (uint64_t)(integer >> 64);
}

static inline void partial_sum_add(struct partial_sum *sum, const struct partial_sum *more)
{
	partial_sum_set_integer(sum, partial_sum_integer(sum) + partial_sum_integer(more));
	sum->real += more->real;
}

static inline bool partial_is_extreme(enum partial_kind kind)
{
	return kind == PARTIAL_MIN || kind == PARTIAL_MAX;
}

/* Whether a value takes the place of the least, or the greatest, so far. Either may be null. */
static inline bool partial_is_beaten(enum partial_kind kind, struct datum so_far,
                                     struct datum value)
{
	if (value.type == DATUM_NULL || so_far.type == DATUM_NULL)
		return value.type != DATUM_NULL;
	int order = datum_order(value, so_far);
	return kind == PARTIAL_MIN ? order < 0 : order > 0;
}
