/* Canonical correlation analysis of one variable against one response.
 *
 * With a single response, the first canonical correlation is the correlation between the response
 * and its least-squares fit. For a number that is Pearson's r. For categories, coded one-hot, the
 * fit is each category's mean and the result is the correlation ratio. Neither needs a matrix. */
#pragma once

#include <stdint.h>

#include "stats/sample.h"

/* Per observation, a number or else a category below `category_count`. */
struct predictor {
	const double *numbers;
	const uint32_t *categories;
	uint32_t category_count;
};

struct association {
	double correlation; /* signed for a number */
	double p_value;     /* by the F test, on as many observations as are independent */
};

struct association cca(struct predictor predictor, struct sample response);

/* The square of a correlation over `count` observations, less what the predictor's freedom would
 * explain by chance; at least 0. */
double cca_adjusted_r_squared(struct predictor predictor, double correlation, size_t count);

/* The response's weighted mean per category. The caller frees them. */
double *category_means(struct predictor predictor, struct sample response);
