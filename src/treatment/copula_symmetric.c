/*
 * copula_symmetric.c
 *		Frank's and the Gaussian copula, for two logistic equations.
 *
 * Both look the same from each corner: turning one error around only changes
 * the sign of theta.  So the chance of two ones gives every cell.
 */
#include "numeric/distributions.h"
#include "numeric/quadrature.h"
#include "treatment/copula_families.h"

VECTORIZED void
logistic_chances(const double *eta, size_t count, double *q)
{
	EACH_LANE (i, count)
		q[i] = clamp_size(eta[i], LARGEST_ETA);
	EACH_LANE (i, count)
		q[i] = 1 / (1 + exp(-q[i]));
}

/* C(a, b) = -log1p(x) / theta, where x = expm1(-theta a) expm1(-theta b) / expm1(-theta). */
VECTORIZED void
frank_both(double theta, Predictors rows, double *p)
{
	double whole = expm1(-theta), factor = -1 / theta;
	Lanes a, b, x;

	logistic_chances(rows.eta[0], rows.count, a);
	logistic_chances(rows.eta[1], rows.count, b);
	EACH_LANE (i, rows.count)
		x[i] = expm1(-theta * a[i]) / whole * expm1(-theta * b[i]);
	EACH_LANE (i, rows.count)
		p[i] = factor * log1p(x[i]);

	/* Near x = -1, which takes a large theta, 1 + x must be summed from parts of one sign. */
	for (size_t i = 0; whole < -0.999 && i < rows.count; i++)
		if (x[i] < -0.999)
			p[i] = factor * log((exp(-theta * a[i]) * expm1(-theta * b[i]) +
								 exp(-theta * b[i]) * expm1(-theta * (1 - b[i]))) /
								whole);
}

/* tau = 4 / theta^2 times the integral from 0 to theta of t / expm1(t) - 1 + t / 2. */
double
frank_tau(double theta)
{
	double square = theta * theta, mean = 0;

	if (fabs(theta) < 0.1)
		return theta * (1. / 9 - square * (1. / 900 - square * (1. / 52920 - square / 2721600)));

	const Quadrature *rule = gauss_legendre(MOST_QUADRATURE_NODES);

	for (int k = 0; k < rule->count; k++)
	{
		double t = theta * rule->nodes[k];

		mean += rule->weights[k] * (t / expm1(t) - 1 + t / 2);
	}
	return 4 * mean / theta;
}

/*
 * The normal quantile of the logistic distribution at eta.  Two steps of Halley's
 * method follow formula 26.2.23 of Abramowitz and Stegun, which is off by 5e-4.
 */
static ALWAYS_INLINE void
find_normal_scores(const double *eta, size_t count, double *z)
{
	Lanes tail;

	if (count == 0)
		return;
	EACH_LANE (i, count)
		tail[i] = -fabs(eta[i]);
	logistic_chances(tail, count, tail);
	EACH_LANE (i, count)
	{
		double t = sqrt(-2 * log(tail[i]));

		z[i] = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
					   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
	}
	for (int pass = 0; pass < 2; pass++)
	{
		EACH_LANE (i, count)
		{
			double step =
				(erfc(z[i] * M_SQRT1_2) / 2 - tail[i]) * exp(z[i] * z[i] / 2 + LOG_SQRT_2PI);

			z[i] += step / (1 - z[i] * step / 2);
		}
	}
	EACH_LANE (i, count)
		z[i] = copysign(z[i], eta[i]);
}

/*
 * Adds what the bivariate normal distribution at (x, y) gains as its correlation
 * goes from sin(from) to sin(to).  See Drezner and Wesolowsky (1990).
 */
static ALWAYS_INLINE void
add_between_angles(const Quadrature *rule, double from, double to, const double *x, const double *y,
				   size_t count, double *p)
{
	Lanes exponent;

	for (int k = 0; k < rule->count; k++)
	{
		double angle = from + (to - from) * rule->nodes[k];
		double sine = sin(angle), scale = 1 / (cos(angle) * cos(angle));
		double weight = rule->weights[k] * (to - from) / (2 * M_PI);

		EACH_LANE (i, count)
			exponent[i] =
				clamp_size((x[i] * y[i] * sine - (x[i] * x[i] + y[i] * y[i]) / 2) * scale, 700);
		EACH_LANE (i, count)
			p[i] += weight * exp(exponent[i]);
	}
}

VECTORIZED void
gaussian_both(double theta, Predictors rows, double *p)
{
	const Quadrature *finest = gauss_legendre(MOST_QUADRATURE_NODES);
	const Quadrature *rule = fabs(theta) < 0.3    ? gauss_legendre(8)
							 : fabs(theta) < 0.75 ? gauss_legendre(16)
												  : finest;
	Lanes a, b, x, y;

	logistic_chances(rows.eta[0], rows.count, a);
	logistic_chances(rows.eta[1], rows.count, b);
	find_normal_scores(rows.eta[0], rows.count, x);
	find_normal_scores(rows.eta[1], rows.count, y);
	EACH_LANE (i, rows.count)
		p[i] = a[i] * b[i];
	add_between_angles(rule, 0, asin(theta), x, y, rows.count, p);

	/* Where nearly all of a b has cancelled, come from a correlation of -1 instead. */
	for (size_t i = 0; theta < 0 && i < rows.count; i++)
		if (p[i] < 1e-3 * a[i] * b[i])
		{
			p[i] = 0;
			add_between_angles(finest, -M_PI / 2, asin(theta), &x[i], &y[i], 1, &p[i]);
		}
}
