#include "stats/cca.h"

#include <math.h>

#include "base/memory.h"
#include "stats/significance.h"

double *category_means(struct predictor predictor, struct sample response)
{
	double *means = NEW(double, predictor.category_count);
	double *weights = NEW(double, predictor.category_count);
	for (size_t i = 0; i < response.count; i++) {
		means[predictor.categories[i]] += response.weights[i] * response.values[i];
		weights[predictor.categories[i]] += response.weights[i];
	}
	for (uint32_t category = 0; category < predictor.category_count; category++)
		means[category] /= weights[category] > 0 ? weights[category] : 1;
	free(weights);
	return means;
}

/* Both fill `fit`, and return the correlation. */
static double fit_categories(struct predictor predictor, struct sample response, double *fit)
{
	double *means = category_means(predictor, response);
	for (size_t i = 0; i < response.count; i++)
		fit[i] = means[predictor.categories[i]];
	free(means);
	return fabs(sample_correlation(response, fit));
}

static double fit_line(const double *numbers, struct sample response, double *fit)
{
	double correlation = sample_correlation(response, numbers);
	if (correlation == 0)
		return 0;
	struct moments x = sample_moments(sample_with(response, numbers));
	double slope = sample_covariance(response, numbers) / x.variance;
	for (size_t i = 0; i < response.count; i++)
		fit[i] = slope * (numbers[i] - x.mean);
	return correlation;
}

static double freedom_of(struct predictor predictor)
{
	return predictor.numbers ? 1 : (double)predictor.category_count - 1;
}

struct association cca(struct predictor predictor, struct sample response)
{
	double *series = NEW(double, response.count);
	double correlation = predictor.numbers ? fit_line(predictor.numbers, response, series)
	                                       : fit_categories(predictor, response, series);

	/* Neighbours repeat each other's evidence only as far as both the predictor and what it
	 * leaves unexplained persist (Bartlett). */
	double persistence = fmax(0, sample_autocorrelation(sample_with(response, series)));
	for (size_t i = 0; i < response.count; i++)
		series[i] = response.values[i] - series[i];
	persistence *= sample_autocorrelation(sample_with(response, series));
	free(series);

	double count = independent_count(sample_effective_count(response), persistence);
	return (struct association){
		.correlation = correlation,
		.p_value =
			regression_p_value(correlation * correlation, freedom_of(predictor), count),
	};
}

double cca_adjusted_r_squared(struct predictor predictor, double correlation, size_t count)
{
	double all = (double)count - 1;
	double left = fmax(all - freedom_of(predictor), 1);
	return fmax(0, 1 - (1 - correlation * correlation) * all / left);
}
