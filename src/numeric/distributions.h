/*
 * distributions.h
 *		Tails and quantiles of the normal, chi-square, F and t distributions.
 *
 * A tail is the chance of a larger value, and keeps its relative accuracy
 * (about 1e-12) however small it is.  NaN gives NaN.
 */
#ifndef ATTRIB_NUMERIC_DISTRIBUTIONS_H
#define ATTRIB_NUMERIC_DISTRIBUTIONS_H

#include <math.h>

#define LOG_SQRT_2PI 0.91893853320467274178

static inline double
normal_tail(double z)
{
	return erfc(z * M_SQRT1_2) / 2;
}

static inline double
normal_density(double z)
{
	return exp(-z * z / 2 - LOG_SQRT_2PI);
}

/* Also where the tail itself underflows. */
extern double log_normal_tail(double z);

/* The z below which lies the chance p. */
extern double normal_quantile(double p);

extern double chi_square_tail(double x, double df);
extern double f_tail(double f, double df1, double df2);

/* With infinite `df`, these are the normal's. */
extern double t_tail(double t, double df);

/* The c for which P(|t| <= c) = confidence. */
extern double critical_value(double confidence, double df);

/* With fewer, clustered errors tend to be too small. */
#define FEWEST_SAFE_CLUSTERS 30

#endif
