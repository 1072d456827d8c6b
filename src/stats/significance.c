#include "stats/significance.h"

#include <math.h>
#include <sys/param.h>

/* One change of regime makes a series look like two observations, however long and plain it is. */
#define INDEPENDENT_COUNT_FLOOR 24
#define FIRST_LOOK_COUNT 16
#define LAGS_MAX 64

double normal_tail(double z)
{
	return erfc(z / M_SQRT2) / 2;
}

double normal_tail_inverse(double p)
{
	double low = -40;
	double high = 40;
	while (high - low > 1e-9) {
		double middle = (low + high) / 2;
		if (normal_tail(middle) > p)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static double log_gamma(double x)
{
	int sign = 0;
	return lgamma_r(x, &sign);
}

/* The numerators of the incomplete beta function's continued fraction (DLMF 8.17.23). */
static double beta_numerator(int index, double x, double a, double b)
{
	double m = floor(index / 2.0);
	if (index % 2)
		return -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
	return m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
}

/* Converges fast for x below the distribution's mean. Evaluated by Lentz's method. */
static double beta_lower_tail(double x, double a, double b)
{
	const double tiny = 1e-300;
	double fraction = 1;
	double upper = 1;
	double lower = 0;
	for (int index = 1; index < 2000; index++) {
		double numerator = beta_numerator(index, x, a, b);
		lower = 1 / (1 + numerator * lower + tiny);
		upper = 1 + numerator / upper + tiny;
		fraction *= upper * lower;
		if (fabs(upper * lower - 1) < 1e-13)
			break;
	}
	double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

static double regularized_beta(double x, double a, double b)
{
	if (x <= 0 || x >= 1)
		return x >= 1;
	if (x < (a + 1) / (a + b + 2))
		return beta_lower_tail(x, a, b);
	return 1 - beta_lower_tail(1 - x, b, a);
}

double regression_p_value(double r_squared, double predictors, double count)
{
	double freedom = count - predictors - 1;
	if (predictors < 1 || freedom < 1)
		return 1;
	return regularized_beta(1 - r_squared, freedom / 2, predictors / 2);
}

double student_tail(double t, double freedom)
{
	return regularized_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
}

double independent_count(double count, double autocorrelation)
{
	double rho = fmax(0, autocorrelation);
	return count * (1 - rho) / (1 + rho);
}

static double lagged_products(const double *values, size_t count, size_t lag)
{
	double sum = 0;
	for (size_t i = lag; i < count; i++)
		sum += values[i] * values[i - lag];
	return sum;
}

/* Geyer's estimate: lags are summed in pairs, for as long as a pair stands out from noise. */
double series_independent_count(const double *deviations, size_t count)
{
	double squares = lagged_products(deviations, count, 0);
	double inflation = 1;
	for (size_t lag = 1; squares > 0 && lag < MIN(LAGS_MAX, count); lag += 2) {
		double pair = (lagged_products(deviations, count, lag) +
		               lagged_products(deviations, count, lag + 1)) /
		              squares;
		if (pair < sqrt(2 / (double)count))
			break;
		inflation += 2 * pair;
	}
	return fmax((double)count / inflation, fmin((double)count, INDEPENDENT_COUNT_FLOOR));
}

double cov_lower_bound(struct sample sample, double alpha)
{
	struct moments moments = sample_moments(sample);
	double cov = moments_cov(moments);
	if (cov <= 0)
		return 0;
	double observed = sample_effective_count(sample);
	double count = fmax(independent_count(observed, sample_autocorrelation(sample)),
	                    fmin(observed, INDEPENDENT_COUNT_FLOOR));
	double variance = ((moments.kurtosis - 1) / 4 + cov * cov - moments.skewness * cov) / count;
	return cov * exp(-normal_tail_inverse(alpha) * sqrt(fmax(variance, 0)));
}

double alpha_for_repeated_looks(double alpha, size_t count)
{
	double doubling = 1 + fmax(0, floor(log2((double)count / FIRST_LOOK_COUNT)));
	return alpha / (doubling * (doubling + 1));
}
