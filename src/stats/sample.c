#include "stats/sample.h"

#include <math.h>

#include "base/vec.h"

/* Rounding leaves a constant with a variance about this small, relative to its square. */
#define ROUNDING_NOISE 1e-26

void sample_list_add(struct sample_list *list, double value, double weight)
{
	vec_push(&list->values, value);
	vec_push(&list->weights, weight);
}

struct sample sample_list_view(const struct sample_list *list)
{
	return (struct sample){ list->values.items, list->weights.items, list->values.count };
}

void sample_list_free(struct sample_list *list)
{
	vec_free(&list->values);
	vec_free(&list->weights);
}

static double weighted_mean(struct sample sample, double *out_weight)
{
	double weight = 0;
	double sum = 0;
	for (size_t i = 0; i < sample.count; i++) {
		weight += sample.weights[i];
		sum += sample.weights[i] * (sample.values[i] - sample.values[0]);
	}
	*out_weight = weight;
	return weight > 0 ? sample.values[0] + sum / weight : 0;
}

struct moments sample_moments(struct sample sample)
{
	struct moments moments = { 0 };
	moments.mean = weighted_mean(sample, &moments.weight);

	double squares = 0;
	double cubes = 0;
	double fourth_powers = 0;
	for (size_t i = 0; i < sample.count; i++) {
		double deviation = sample.values[i] - moments.mean;
		double square = sample.weights[i] * deviation * deviation;
		squares += square;
		cubes += square * deviation;
		fourth_powers += square * deviation * deviation;
	}
	if (!(squares > ROUNDING_NOISE * moments.weight * moments.mean * moments.mean))
		return moments;
	moments.variance = squares / moments.weight;
	moments.skewness = cubes / moments.weight / pow(moments.variance, 1.5);
	moments.kurtosis = fourth_powers / moments.weight / (moments.variance * moments.variance);
	return moments;
}

double moments_deviation(struct moments moments)
{
	return sqrt(moments.variance);
}

double moments_cov(struct moments moments)
{
	return moments.mean > 0 ? moments_deviation(moments) / moments.mean : 0;
}

double sample_covariance(struct sample a, const double *b)
{
	double weight = 0;
	double mean_a = weighted_mean(a, &weight);
	double mean_b = weighted_mean(sample_with(a, b), &weight);
	double sum = 0;
	for (size_t i = 0; i < a.count; i++)
		sum += a.weights[i] * (a.values[i] - mean_a) * (b[i] - mean_b);
	return weight > 0 ? sum / weight : 0;
}

double sample_correlation(struct sample a, const double *b)
{
	double scale = moments_deviation(sample_moments(a)) *
	               moments_deviation(sample_moments(sample_with(a, b)));
	if (!(scale > 0) || !isfinite(scale))
		return 0;
	return fmax(-1, fmin(1, sample_covariance(a, b) / scale));
}

double sample_autocorrelation(struct sample sample)
{
	double mean = 0;
	for (size_t i = 0; i < sample.count; i++)
		mean += sample.values[i] / (double)sample.count;

	double squares = 0;
	double products = 0;
	for (size_t i = 0; i < sample.count; i++) {
		double deviation = sample.values[i] - mean;
		squares += deviation * deviation;
		products += i ? deviation * (sample.values[i - 1] - mean) : 0;
	}
	return squares > ROUNDING_NOISE * mean * mean * (double)sample.count ? products / squares
	                                                                     : 0;
}

double sample_effective_count(struct sample sample)
{
	double sum = 0;
	double squares = 0;
	for (size_t i = 0; i < sample.count; i++) {
		sum += sample.weights[i];
		squares += sample.weights[i] * sample.weights[i];
	}
	return squares > 0 ? sum * sum / squares : 0;
}

static int compare_indices(const void *left, const void *right, void *values)
{
	size_t a = *(const size_t *)left;
	size_t b = *(const size_t *)right;
	int order = COMPARE(((const double *)values)[a], ((const double *)values)[b]);
	return order ? order : COMPARE(a, b);
}

size_t *sample_order(struct sample sample)
{
	size_t *order = NEW(size_t, sample.count);
	for (size_t i = 0; i < sample.count; i++)
		order[i] = i;
	qsort_r(order, sample.count, sizeof(*order), compare_indices, (void *)sample.values);
	return order;
}

double sample_ordered_quantile(struct sample sample, const size_t *order, double fraction)
{
	double total = 0;
	for (size_t i = 0; i < sample.count; i++)
		total += sample.weights[i];

	/* The margin keeps rounding from making equal weights differ from none. */
	double wanted = fraction * total * (1 - 1e-10);
	double below = 0;
	for (size_t i = 0; i < sample.count; i++) {
		below += sample.weights[order[i]];
		if (below >= wanted)
			return sample.values[order[i]];
	}
	return sample.count ? sample.values[order[sample.count - 1]] : 0;
}

double sample_quantile(struct sample sample, double fraction)
{
	size_t *order = sample_order(sample);
	double quantile = sample_ordered_quantile(sample, order, fraction);
	free(order);
	return quantile;
}

double value_at_rank(const double *values, size_t count, size_t rank)
{
	size_t *order = sample_order((struct sample){ .values = values, .count = count });
	double value = values[order[rank]];
	free(order);
	return value;
}

double *sample_ordered_ranks(struct sample sample, const size_t *order)
{
	double *ranks = NEW(double, sample.count);
	for (size_t start = 0, end = 1; start < sample.count; start = end++) {
		while (end < sample.count &&
		       sample.values[order[end]] == sample.values[order[start]])
			end++;
		for (size_t i = start; i < end; i++)
			ranks[order[i]] = (double)(start + end - 1) / 2;
	}
	return ranks;
}

double *sample_ranks(struct sample sample)
{
	size_t *order = sample_order(sample);
	double *ranks = sample_ordered_ranks(sample, order);
	free(order);
	return ranks;
}
