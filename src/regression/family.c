/*
 * family.c
 *		The logit, probit, linear and beta likelihoods.
 *
 * Probabilities are never clipped: each is computed on the side where it is small.
 */
#include "regression/family.h"

#include <float.h>

#include "numeric/distributions.h"
#include "numeric/gamma.h"

/* Past this, erfc nears underflow and the asymptotic series takes over. */
#define PROBIT_TAIL 30

VECTORIZED static void
evaluate_logit(RowTerms *rows, Information information)
{
#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double eta = rows->eta[0][i], w = rows->w[i];
		double odds = lesser_odds(eta);
		double likely = 1 / (1 + odds);
		double against = w * (eta > 0 ? 1 - rows->y[i] : rows->y[i]); /* weight on the other side */

		rows->value[i] = -w * log1p(odds) - against * fabs(eta);
		rows->u[0][i] = (eta > 0 ? likely : -likely) * ((w - against) * odds - against);
		rows->h[0][i] = w * odds * likely * likely;
	}
}

VECTORIZED static void
logistic_mean(const double *eta, size_t count, double *mean, double *slope)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		double odds = lesser_odds(eta[i]);
		double likely = 1 / (1 + odds);

		mean[i] = (eta[i] > 0 ? 1 : odds) * likely;
		slope[i] = odds * likely * likely;
	}
}

static double
logistic_bend(double eta, double mean)
{
	return 1 - 2 * mean;
}

static void
evaluate_probit_tail(RowTerms *rows, size_t i, Information information)
{
	double eta = rows->eta[0][i];
	double against = rows->w[i] * (eta > 0 ? 1 - rows->y[i] : rows->y[i]);
	double s = 1 / (eta * eta);
	double series = s * (1 + s * (-3 + s * (15 - s * 105)));
	double mills = fabs(eta) / (1 - series);

	rows->value[i] = against * log_normal_tail(fabs(eta));
	rows->u[0][i] = -against * copysign(mills, eta);
	rows->h[0][i] = information == INFORMATION_EXPECTED ? 0 : against * mills * mills * series;
}

VECTORIZED static void
evaluate_probit(RowTerms *rows, Information information)
{
	double expected = information == INFORMATION_EXPECTED;

#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double eta = rows->eta[0][i], w = rows->w[i];
		double size = LESSER(fabs(eta), PROBIT_TAIL);
		double tail = normal_tail(size), density = normal_density(size);
		double against = w * (eta > 0 ? 1 - rows->y[i] : rows->y[i]), with = w - against;
		double near = density / (1 - tail), far = density / tail; /* Mills' ratios */
		double observed = with * near * (near + size) + against * far * (far - size);

		rows->value[i] = with * log1p(-tail) + against * log(tail);
		rows->u[0][i] = (eta > 0 ? 1 : -1) * (with * near - against * far);
		rows->h[0][i] = expected * w * near * far + (1 - expected) * observed;
	}
	for (size_t i = 0; i < rows->count; i++)
		if (UNLIKELY(fabs(rows->eta[0][i]) > PROBIT_TAIL))
			evaluate_probit_tail(rows, i, information);
}

VECTORIZED static void
probit_mean(const double *eta, size_t count, double *mean, double *slope)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		double z = copysign(LESSER(fabs(eta[i]), PROBIT_TAIL), eta[i]);

		mean[i] = normal_tail(-z);
		slope[i] = normal_density(z);
	}
}

static double
probit_bend(double eta, double mean)
{
	return -eta;
}

VECTORIZED static void
evaluate_linear(RowTerms *rows, Information information)
{
#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double residual = rows->y[i] - rows->eta[0][i];

		rows->value[i] = -rows->w[i] * residual * residual / 2;
		rows->u[0][i] = rows->w[i] * residual;
		rows->h[0][i] = rows->w[i];
	}
}

static void
linear_mean(const double *eta, size_t count, double *mean, double *slope)
{
	for (size_t i = 0; i < count; i++)
	{
		mean[i] = eta[i];
		slope[i] = 1;
	}
}

static double
linear_bend(double eta, double mean)
{
	return 0;
}

/* The shapes a = mu phi and b = (1 - mu) phi, and their sum phi. */
enum
{
	A,
	B,
	PHI,
	SHAPES
};

VECTORIZED static void
find_shapes(RowTerms *rows, double shapes[SHAPES][BLOCK_ROWS])
{
	double sharpest = 0;

#pragma omp simd reduction(max : sharpest)
	for (size_t i = 0; i < rows->count; i++)
	{
		double eta = rows->eta[0][i];
		double odds = lesser_odds(eta);
		double phi =
			exp(copysign(LESSER(fabs(rows->eta[1][i]), LARGEST_EXPONENT), rows->eta[1][i]));
		double greater = phi / (1 + odds), lesser = greater * odds;

		shapes[A][i] = eta > 0 ? greater : lesser;
		shapes[B][i] = eta > 0 ? lesser : greater;
		shapes[PHI][i] = phi;
		sharpest = GREATER(sharpest, lesser);
	}
	rows->sharpest = sharpest;
}

/* Ferrari and Cribari-Neto (2004), with a regression for the precision. */
VECTORIZED static void
evaluate_beta(RowTerms *rows, Information information)
{
	double shapes[SHAPES][BLOCK_ROWS], lg[SHAPES][BLOCK_ROWS];
	double psi[SHAPES][BLOCK_ROWS], psi1[SHAPES][BLOCK_ROWS];
	double observed = information == INFORMATION_OBSERVED;
	double size = 0;

	find_shapes(rows, shapes);
	for (int s = 0; s < SHAPES; s++)
		gamma_functions(shapes[s], rows->count, lg[s], psi[s], psi1[s]);
#pragma omp simd reduction(+ : size)
	for (size_t i = 0; i < rows->count; i++)
	{
		double a = shapes[A][i], b = shapes[B][i], phi = shapes[PHI][i], w = rows->w[i];
		double log_y = log(rows->y[i]), log_rest = log1p(-rows->y[i]);
		double by_a = log_y - psi[A][i] + psi[PHI][i], by_b = log_rest - psi[B][i] + psi[PHI][i];
		double over_phi = 1 / phi, c = a * b * over_phi; /* phi mu (1 - mu) */
		double u_mean = c * (by_a - by_b), u_precision = a * by_a + b * by_b;
		double bend_a = a * psi1[A][i], bend_b = b * psi1[B][i];
		double value = lg[PHI][i] - lg[A][i] - lg[B][i] + (a - 1) * log_y + (b - 1) * log_rest;

		rows->value[i] = w * value - (phi > GAMMA_LARGEST ? INFINITY : 0);
		rows->u[0][i] = w * u_mean;
		rows->u[1][i] = w * u_precision;
		rows->h[0][i] =
			w * (c * c * (psi1[A][i] + psi1[B][i]) - observed * (b - a) * over_phi * u_mean);
		rows->h[1][i] = w * (c * (bend_a - bend_b) - observed * u_mean);
		rows->h[2][i] =
			w * (a * bend_a + b * bend_b - phi * phi * psi1[PHI][i] - observed * u_precision);
		size += w * fabs(lg[PHI][i]);
	}
	rows->rounding = 4 * DBL_EPSILON * size;
}

/* A mean of y does not quite maximise a row's likelihood, hence the absolute value. */
void
beta_deviance_residuals(RowTerms *rows, double *residuals)
{
	double fitted[BLOCK_ROWS];

	for (size_t i = 0; i < rows->count; i++)
		rows->w[i] = 1;
	evaluate_beta(rows, INFORMATION_OBSERVED);
	for (size_t i = 0; i < rows->count; i++)
	{
		double saturated = log(rows->y[i] / (1 - rows->y[i]));

		fitted[i] = rows->value[i];
		residuals[i] = saturated - rows->eta[0][i];
		rows->eta[0][i] = saturated;
	}
	evaluate_beta(rows, INFORMATION_OBSERVED);
	for (size_t i = 0; i < rows->count; i++)
		residuals[i] = copysign(sqrt(2 * fabs(rows->value[i] - fitted[i])), residuals[i]);
}

const Family logit_family = {"logit", 1, true, true, evaluate_logit, logistic_mean, logistic_bend};
const Family probit_family = {"probit", 1, true, false, evaluate_probit, probit_mean, probit_bend};
const Family linear_family = {"linear", 1, false, true, evaluate_linear, linear_mean, linear_bend};
const Family beta_family = {"beta", 2, false, false, evaluate_beta, logistic_mean, logistic_bend};
