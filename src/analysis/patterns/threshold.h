/* The value of a number that tells the sides apart best. */
#pragma once

#include "analysis/patterns/rows.h"
#include "analysis/variables/coding.h"

struct threshold {
	double least;     /* of the numbers above it */
	uint32_t choices; /* the thresholds that were tried; 0 if all numbers are equal */
};

/* The coding has at least one number, and at most one per row. */
struct threshold threshold_find(const struct coding *coding, const struct rows *rows);
