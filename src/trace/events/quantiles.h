/* Order statistics of plain numbers. All sort their input, and give 0 if it is empty. */
#pragma once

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

/* The distance between the quartiles. */
static inline double spread_of(double *values, size_t count)
{
	array_sort(values, count, sizeof(*values), compare_numbers);
	return count ? values[count * 3 / 4] - values[count / 4] : 0;
}
