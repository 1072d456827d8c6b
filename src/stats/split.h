/* Cuts observations, ordered by a key, into runs that each have little variance in the response:
 * a regression tree on one variable. */
#pragma once

#include "stats/sample.h"

#define SPLIT_BINS_MAX 5

struct split {
	size_t bin_count;
	double lowest_keys[SPLIT_BINS_MAX]; /* ascending */
	double explained;                   /* the share of the variance that lies between bins */
};

/* Stops at `max_bins`, or when a further cut would explain next to nothing. Equal keys stay
 * together, and every bin has at least `min_count` observations. */
struct split split_by_key(const double *keys, struct sample response, size_t max_bins,
                          size_t min_count);

size_t split_bin_of(const struct split *split, double key);
