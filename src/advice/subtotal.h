/* A subtotal: what some tuples add to a COUNT, SUM, MIN or MAX. */
#pragma once

#include "advice/bytes.h"
#include "advice/real.h"

enum subtotal_kind {
	SUBTOTAL_COUNT,
	SUBTOTAL_SUM, /* with its count, it is also an average */
	SUBTOTAL_MIN,
	SUBTOTAL_MAX,
	SUBTOTAL_QUANTILES, /* only in a tally */
	SUBTOTAL_KIND_COUNT,
};

/* Integers are summed apart from reals, in 128 bits, so that their sum is exact in any order. */
struct subtotal_sum {
	uint64_t low, high;
	double real;
};

struct subtotal {
	uint64_t count; /* of the values in it; of a MIN or MAX, only whether there are any */
	union {
		struct subtotal_sum sum;
		struct datum extreme;
	};
};

static inline __uint128_t subtotal_sum_integer(const struct subtotal_sum *sum)
{
	return (__uint128_t)sum->high << 64 | sum->low;
}

static inline void subtotal_sum_set_integer(struct subtotal_sum *sum, __uint128_t integer)
{
	sum->low = (uint64_t)integer;
	sum->high = (uint64_t)(integer >> 64);
}

static inline void subtotal_sum_add(struct subtotal_sum *sum, const struct subtotal_sum *more)
{
	subtotal_sum_set_integer(sum, subtotal_sum_integer(sum) + subtotal_sum_integer(more));
	if (RARELY(bits_of_real(more->real)))
		sum->real = real_compute(DATUM_ADD, sum->real, more->real);
}

static inline double real_times(double real, uint64_t times)
{
	if (times == 1 || !bits_of_real(real))
		return real;
	return real_compute(DATUM_MULTIPLY, real, real_of_unsigned(times));
}

static inline bool subtotal_is_extreme(enum subtotal_kind kind)
{
	return kind == SUBTOTAL_MIN || kind == SUBTOTAL_MAX;
}

/* Whether a value takes the place of the least, or the greatest, so far. Either may be null. */
static inline bool subtotal_is_beaten(enum subtotal_kind kind, struct datum so_far,
                                      struct datum value)
{
	if (value.type == DATUM_NULL || so_far.type == DATUM_NULL)
		return value.type != DATUM_NULL;
	int order = datum_order(value, so_far);
	return kind == SUBTOTAL_MIN ? order < 0 : order > 0;
}
