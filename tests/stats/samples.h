/* Samples to test with. The random ones depend only on the seed. */
#pragma once

#include <stdint.h>

#include "stats/sample.h"

#define SAMPLE_COUNT_MAX 1000

#define VALUES(...) ((const double[]){ __VA_ARGS__ })

/* Borrows `values`, and gives each the weight 1. */
struct sample unweighted(const double *values, size_t count);

/* Both advance the seed. */
double draw_uniform(uint64_t *seed); /* between 0 and 1, and neither */
double draw_normal(uint64_t *seed);

/* A standard normal series in which neighbours correlate by `persistence`. */
void draw_series(uint64_t *seed, double persistence, double *values, size_t count);
