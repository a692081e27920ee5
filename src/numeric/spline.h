/*
 * spline.h
 *		B-splines of degree 1 to 3 on evenly spaced knots.
 */
#ifndef ATTRIB_NUMERIC_SPLINE_H
#define ATTRIB_NUMERIC_SPLINE_H

#include "base/compiler.h"

#define MOST_DEGREE 3

typedef struct Spline
{
	double low;
	double high;  /* above low */
	size_t knots; /* between the two */
	size_t degree;
} Spline;

/* The B-splines from `first` on at one time.  They add up to 1; those past the degree are 0. */
typedef struct Basis
{
	double values[MOST_DEGREE + 1];
	size_t first;
} Basis;

static inline size_t
spline_size(Spline spline)
{
	return spline.knots + spline.degree + 1;
}

/* The number of knot intervals in one unit of time. */
static inline double
spline_density(Spline spline)
{
	return (double) (spline.knots + 1) / (spline.high - spline.low);
}

/* Outside the range, that of the nearer end. */
static ALWAYS_INLINE Basis
spline_at(Spline spline, double time)
{
	double u =
		(LESSER(GREATER(time, spline.low), spline.high) - spline.low) * spline_density(spline);
	int64_t first = LESSER((int64_t) u, (int64_t) spline.knots);
	double f = u - (double) first;
	double g = 1 - f;

	if (spline.degree == 1)
		return (Basis){{g, f}, (size_t) first};
	if (spline.degree == 2)
		return (Basis){{g * g / 2, 0.5 + f * g, f * f / 2}, (size_t) first};
	return (Basis){{g * g * g * (1.0 / 6), 2.0 / 3 - f * f * (1 - f / 2),
					2.0 / 3 - g * g * (1 - g / 2), f * f * f * (1.0 / 6)},
				   (size_t) first};
}

static inline double
spline_value(Spline spline, const Basis *basis, const double *coefficients)
{
	double sum = 0;

	for (size_t a = 0; a <= spline.degree; a++)
		sum += basis->values[a] * coefficients[basis->first + a];
	return sum;
}

#endif
