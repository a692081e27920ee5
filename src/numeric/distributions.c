/*
 * distributions.c
 *		Tails by series and continued fractions, and quantiles by Newton's method on them.
 *
 * The expansions are 8.7.1, 8.9.2 and 8.17.22 of NIST's Digital Library of
 * Mathematical Functions.
 */
#include "numeric/distributions.h"

#include <float.h>

#define MOST_TERMS 100000
#define MOST_STEPS 200

/* Past this, t is a transformed normal to better than lgamma's rounding. */
#define NEARLY_NORMAL_DF 1e5

double
log_normal_tail(double z)
{
	if (z < 0)
		return log1p(-normal_tail(-z));
	if (z <= 30)
		return log(normal_tail(z));

	double s = 1 / (z * z);

	return -z * z / 2 - LOG_SQRT_2PI - log(z) + log1p(s * (-1 + s * (3 + s * (-15 + s * 105))));
}

double
normal_quantile(double p)
{
	if (!(p > 0 && p < 1))
		return p == 0 ? -INFINITY : p == 1 ? INFINITY : NAN;

	/* The log of the tail is concave, so the steps descend to the root from above. */
	double target = log(fmin(p, 1 - p));
	double z = sqrt(-2 * (target + M_LN2));

	for (int i = 0; i < MOST_STEPS; i++)
	{
		double log_tail = log_normal_tail(z);
		double step = (log_tail - target) * exp(log_tail + z * z / 2 + LOG_SQRT_2PI);

		z += step;
		if (fabs(step) <= 1e-9)
			break;
	}
	return p < 0.5 ? -z : z;
}

/* Lentz's evaluation of b0 + a1 / (b1 + a2 / (b2 + ...)). */
typedef struct Fraction
{
	double value;
	double c;
	double d;
} Fraction;

static double
off_zero(double x)
{
	return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* Returns whether the term changed the value. */
static int
fraction_extend(Fraction *fraction, double a, double b)
{
	fraction->d = 1 / off_zero(b + a * fraction->d);
	fraction->c = off_zero(b + a / fraction->c);
	fraction->value *= fraction->c * fraction->d;
	return fabs(fraction->c * fraction->d - 1) > DBL_EPSILON;
}

double
chi_square_tail(double x, double df)
{
	if (isnan(x) || !(df > 0))
		return NAN;
	if (x <= 0 || isinf(x))
		return x <= 0;

	double a = df / 2;
	double z = x / 2;
	double front = exp(a * log(z) - z - lgamma(a));

	if (z < a + 1)
	{
		double term = 1 / a;
		double sum = term;

		for (int n = 1; n < MOST_TERMS && term > sum * DBL_EPSILON; n++)
			sum += term *= z / (a + n);
		return 1 - front * sum;
	}

	Fraction fraction = {z + 1 - a, z + 1 - a, 0};

	for (int n = 1; n < MOST_TERMS; n++)
		if (!fraction_extend(&fraction, n * (a - n), z + 2 * n + 1 - a))
			break;
	return front / fraction.value;
}

/* The regularised incomplete beta function, for x below the mean.  y is 1 - x. */
static double
beta_fraction(double x, double y, double a, double b)
{
	Fraction fraction = {1, 1, 0};

	for (int m = 0; m < MOST_TERMS; m++)
	{
		double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
		double even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2));

		if (fraction_extend(&fraction, odd, 1) + fraction_extend(&fraction, even, 1) == 0)
			break;
	}
	return exp(a * log(x) + b * log(y) + lgamma(a + b) - lgamma(a) - lgamma(b)) /
		   (a * fraction.value);
}

double
f_tail(double f, double df1, double df2)
{
	if (isnan(f) || !(df1 > 0 && df2 > 0))
		return NAN;
	if (f <= 0 || isinf(f * df1))
		return f <= 0;

	double x = df2 / (df2 + df1 * f);
	double y = df1 * f / (df2 + df1 * f);

	return x < (df2 + 2) / (df1 + df2 + 4) ? beta_fraction(x, y, df2 / 2, df1 / 2)
										   : 1 - beta_fraction(y, x, df1 / 2, df2 / 2);
}

double
t_tail(double t, double df)
{
	if (isnan(t) || !(df > 0))
		return NAN;
	if (isinf(df) || isinf(t * t))
		return normal_tail(t);
	if (df > NEARLY_NORMAL_DF)
	{
		/* Hill (1970), "Algorithm 395". */
		double a = df - 0.5;
		double z = sqrt(a * log1p(t * t / df));

		return normal_tail(copysign(z + z * (z * z + 3) / (48 * a * a), t));
	}

	double both = f_tail(t * t, 1, df);

	return t < 0 ? 1 - both / 2 : both / 2;
}

double
critical_value(double confidence, double df)
{
	double target = (1 - confidence) / 2;
	double t = -normal_quantile(target);

	if (isinf(df) || !(df > 0))
		return df > 0 ? t : NAN;

	/* The tail is convex, so the steps climb to the root from the normal's quantile. */
	double log_peak = df > NEARLY_NORMAL_DF
						  ? -LOG_SQRT_2PI
						  : lgamma((df + 1) / 2) - lgamma(df / 2) - log(df * M_PI) / 2;

	for (int i = 0; i < MOST_STEPS; i++)
	{
		double step = (t_tail(t, df) - target) / exp(log_peak - (df + 1) / 2 * log1p(t * t / df));

		t += step;
		if (!(fabs(step) > 1e-8 * t))
			break;
	}
	return t;
}
