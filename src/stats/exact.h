/* Exact tests on counts, and control of false discoveries among many tests. */
#pragma once

#include <stddef.h>

/* Of `total` observations, `hits` had some property. */
struct proportion {
	size_t hits, total;
};

/* The chance of at least `a.hits` in a, were the hits of both dealt out at random: the upper tail
 * of the hypergeometric distribution. */
double hypergeometric_tail(struct proportion a, struct proportion b);
double hypergeometric_chance(struct proportion a, struct proportion b); /* of just that many */

/* Fisher's exact test that the two rates differ, either way: twice the smaller tail. */
double fisher_p_value(struct proportion a, struct proportion b);

/* Two rates compared within each of several strata, by the test of Cochran, Mantel and Haenszel,
 * which is approximate. A zeroed one is empty and ready. */
struct stratified_rates {
	double excess; /* a's hits, less those expected */
	double variance;
};

void stratified_rates_add(struct stratified_rates *rates, struct proportion a, struct proportion b);
double stratified_p_value(struct stratified_rates rates);

/* Benjamini and Hochberg's adjustment, in place. Each p-value becomes the least false-discovery
 * rate at which it is a discovery. `tried` counts all tests, of which these are the most
 * significant; it is at least `count`. */
void false_discovery_adjust(double *p_values, size_t count, size_t tried);
