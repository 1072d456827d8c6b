/* Weighted observations in order of time, and what describes them. A weight is the number of
 * requests that an observation stands for; estimates use the weights, while tests count only what
 * was really observed. */
#pragma once

#include "base/vec.h"

struct sample {
	const double *values, *weights;
	size_t count;
};

/* The same observations' weights, on other values. */
static inline struct sample sample_with(struct sample sample, const double *values)
{
	sample.values = values;
	return sample;
}

/* A sample that is gathered one by one. A zeroed one is empty and ready. */
struct sample_list {
	VEC(double) values, weights;
};

void sample_list_add(struct sample_list *list, double value, double weight);
struct sample sample_list_view(const struct sample_list *list); /* valid until the next add */
void sample_list_free(struct sample_list *list);

struct moments {
	double weight, mean, variance;
	double skewness, kurtosis; /* 0 and 3 for a normal distribution; 0 without variance */
};

struct moments sample_moments(struct sample sample);
double moments_deviation(struct moments moments);
double moments_cov(struct moments moments); /* the coefficient of variation */

double sample_covariance(struct sample a, const double *b);
double sample_correlation(struct sample a, const double *b); /* 0 if either is constant */
/* Of each value with the next, ignoring weights. */
double sample_autocorrelation(struct sample sample);
/* How many equally weighted observations would be as precise: (sum w)^2 / sum w^2, after Kish. */
double sample_effective_count(struct sample sample);

/* Indices in ascending order of value, ties in their own order. The caller frees them. */
size_t *sample_order(struct sample sample);
/* The least value with `fraction` of the weight at or below it. */
double sample_ordered_quantile(struct sample sample, const size_t *order, double fraction);
double sample_quantile(struct sample sample, double fraction);
/* Without weights: the value that would have this index if they were sorted. */
double value_at_rank(const double *values, size_t count, size_t rank);
/* Each value's rank, ties sharing their mean rank. The caller frees them. */
double *sample_ordered_ranks(struct sample sample, const size_t *order);
double *sample_ranks(struct sample sample);
