/* How far an estimate can be trusted. */
#pragma once

#include "stats/sample.h"

/* The chance that a standard normal variable exceeds z; and the z that it exceeds with chance p. */
double normal_tail(double z);
double normal_tail_inverse(double p);

/* The chance that `predictors` useless predictors explain as much as `r_squared` of `count`
 * independent normal observations: the F test. */
double regression_p_value(double r_squared, double predictors, double count);

/* The chance that Student's t exceeds `t`, which is not negative. */
double student_tail(double t, double freedom);

/* How many independent observations `count` are worth at this lag-1 autocorrelation, taking them as
 * a first-order autoregressive series. */
double independent_count(double count, double autocorrelation);
/* The same for any series of deviations from its mean, by summing its autocorrelations. This also
 * suits one in which bursts hit only some of the observations. */
double series_independent_count(const double *deviations, size_t count);

/* The coefficient of variation is above this, but for a chance of `alpha`. By the delta method on
 * its logarithm, which widens the interval for heavy tails as it should. */
double cov_lower_bound(struct sample sample, double alpha);

/* The level at which to test a growing sample that is looked at again and again, so that all looks
 * together stay near `alpha`: each doubling of the sample gets a part, and the parts sum to it. */
double alpha_for_repeated_looks(double alpha, size_t count);
