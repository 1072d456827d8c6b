/* Order statistics of plain numbers. Unless they say otherwise, they sort their input, and give 0
 * if it is empty. */
#pragma once

#include <math.h>

#include "base/vec.h"

typedef VEC(double) number_list;

static inline int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static inline double median_of(double *values, size_t count)
{
	array_sort(values, count, sizeof(*values), compare_numbers);
	return count ? values[count / 2] : 0;
}

struct mode {
	double start_ns, width_ns;
};

/* The narrowest range from one value to the `reach`th after it. They must be sorted already. */
static inline struct mode mode_of(const double *values, size_t count, size_t reach)
{
	struct mode mode = { .width_ns = INFINITY };
	for (size_t i = 0; i + reach < count; i++) {
		if (values[i + reach] - values[i] < mode.width_ns)
			mode = (struct mode){ values[i], values[i + reach] - values[i] };
	}
	return mode;
}

/* The distance between the quartiles. */
static inline double spread_of(double *values, size_t count)
{
	array_sort(values, count, sizeof(*values), compare_numbers);
	return count ? values[count * 3 / 4] - values[count / 4] : 0;
}
