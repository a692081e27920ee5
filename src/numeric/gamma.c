/*
 * gamma.c
 *		Stirling's series at x + 10, and the recurrence back to x.
 *
 * With P = x (x + 1) ... (x + 9), the three corrections are log P, P'/P and
 * (P'/P)^2 - P''/P.  Every x is shifted alike, so the loop has no branch.
 */
#include "numeric/gamma.h"

#include "numeric/distributions.h"
#include "numeric/vector.h"

#define SHIFT 10
#define TERMS 7

/* B2, B4, ... */
static const double bernoulli[TERMS] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
										5.0 / 66, -691.0 / 2730, 7.0 / 6};

VECTORIZED void
gamma_functions(const double *x, size_t count, double *log_gamma, double *digamma, double *trigamma)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		double p = x[i], slope = 1, bend = 0;

#pragma GCC unroll 10
		for (int j = 1; j < SHIFT; j++)
		{
			bend = bend * (x[i] + j) + 2 * slope;
			slope = slope * (x[i] + j) + p;
			p *= x[i] + j;
		}

		double z = x[i] + SHIFT;
		double log_z = log(z), r = 1 / z, over_p = 1 / p;
		double series0 = 0, series1 = 0, series2 = 0;

#pragma GCC unroll 10
		for (int n = TERMS; n > 0; n--)
		{
			series0 = series0 * (r * r) + bernoulli[n - 1] / (2 * n * (2 * n - 1));
			series1 = series1 * (r * r) + bernoulli[n - 1] / (2 * n);
			series2 = series2 * (r * r) + bernoulli[n - 1];
		}
		slope *= over_p;
		log_gamma[i] = (z - 0.5) * log_z - z + LOG_SQRT_2PI + r * series0 - log(p);
		digamma[i] = log_z - r * (0.5 + r * series1) - slope;
		trigamma[i] = r * (1 + r * (0.5 + r * series2)) + (slope * slope - bend * over_p);
	}
}
