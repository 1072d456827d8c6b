/* Exact arithmetic on times as files spell them. Epoch nanoseconds do not fit a double. */
#pragma once

#include "base/units.h"

#define TIME_ABSENT INT64_MIN
#define TIME_INVALID INT64_MAX /* not a number, or too large */

/* digits * 10^exponent */
struct decimal {
	__int128 digits;
	int exponent;
};

/* "-12", "1.5", "1.7e9". Digits beyond the 24th are dropped. */
bool decimal_parse(struct slice text, struct decimal *out);
/* Rounded to nanoseconds, or TIME_INVALID. */
int64_t decimal_to_ns(struct decimal amount, int64_t unit_ns);

/* The end that a duration gives; absent or invalid if either is. */
int64_t time_after(int64_t start_ns, int64_t duration_ns);
