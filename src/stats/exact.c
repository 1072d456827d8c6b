#include "stats/exact.h"

#include <math.h>

#include "base/memory.h"
#include "stats/significance.h"

#define NEGLIGIBLE 1e-16

static double log_factorial(size_t n)
{
	int sign = 0;
	return lgamma_r((double)n + 1, &sign);
}

static double log_choose(size_t n, size_t k)
{
	return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

double hypergeometric_chance(struct proportion a, struct proportion b)
{
	return exp(log_choose(a.total, a.hits) + log_choose(b.total, b.hits) -
	           log_choose(a.total + b.total, a.hits + b.hits));
}

static bool has_higher_rate(struct proportion a, struct proportion b)
{
	return (double)a.hits * (double)b.total > (double)b.hits * (double)a.total;
}

/* For a.hits beyond the mean, where the terms only fall. */
static double sum_falling_tail(struct proportion a, struct proportion b)
{
	double first = hypergeometric_chance(a, b);
	double sum = 1;
	double term = 1;
	while (a.hits < a.total && b.hits && term > NEGLIGIBLE * sum) {
		term *= (double)(a.total - a.hits) * (double)b.hits;
		a.hits++;
		b.hits--;
		term /= (double)a.hits * (double)(b.total - b.hits);
		sum += term;
	}
	return fmin(1, first * sum);
}

double hypergeometric_tail(struct proportion a, struct proportion b)
{
	if (has_higher_rate(a, b))
		return sum_falling_tail(a, b);
	if (!a.hits || b.hits == b.total)
		return 1;
	a.hits--;
	b.hits++;
	return 1 - sum_falling_tail(b, a);
}

double fisher_p_value(struct proportion a, struct proportion b)
{
	return fmin(1, 2 * fmin(hypergeometric_tail(a, b), hypergeometric_tail(b, a)));
}

void stratified_rates_add(struct stratified_rates *rates, struct proportion a, struct proportion b)
{
	if (!a.total || !b.total)
		return;
	double total = (double)(a.total + b.total);
	double rate = (double)(a.hits + b.hits) / total;
	rates->excess += (double)a.hits - rate * (double)a.total;
	rates->variance += (double)a.total * (double)b.total * rate * (1 - rate) / (total - 1);
}

double stratified_p_value(struct stratified_rates rates)
{
	const double continuity = 0.5;
	if (rates.variance <= 0)
		return 1;
	return fmin(1, 2 * normal_tail((fabs(rates.excess) - continuity) / sqrt(rates.variance)));
}

void false_discovery_adjust(double *p_values, size_t count, size_t tried)
{
	size_t *order = sample_order((struct sample){ .values = p_values, .count = count });
	double least = 1;
	for (size_t rank = count; rank > 0; rank--) {
		double *p_value = &p_values[order[rank - 1]];
		least = fmin(least, *p_value * (double)tried / (double)rank);
		*p_value = least;
	}
	free(order);
}
