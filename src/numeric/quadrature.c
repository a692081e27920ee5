/*
 * quadrature.c
 *		Finds the nodes as the roots of a Legendre polynomial, by Newton's method.
 */
#include "numeric/quadrature.h"

#include <math.h>

/* Enough for full accuracy from the first guess below. */
#define NEWTON_STEPS 6

static double
legendre(int degree, double x, double *slope)
{
	double value = x, before = 1;

	for (int n = 2; n <= degree; n++)
	{
		double next = ((2 * n - 1) * x * value - (n - 1) * before) / n;

		before = value;
		value = next;
	}
	*slope = degree * (x * value - before) / (x * x - 1);
	return value;
}

const Quadrature *
gauss_legendre(int count)
{
	static Quadrature rules[MOST_QUADRATURE_NODES];
	Quadrature *rule = &rules[count - 1];

	for (; rule->count < count; rule->count++)
	{
		double x = cos(M_PI * (rule->count + 0.75) / (count + 0.5)), slope = 0;

		for (int step = 0; step < NEWTON_STEPS; step++)
		{
			double value = legendre(count, x, &slope);

			x -= value / slope;
		}
		rule->nodes[rule->count] = (1 - x) / 2;
		rule->weights[rule->count] = 1 / ((1 - x * x) * slope * slope);
	}
	return rule;
}
