/*
 * variates.c
 *		Draws from continuous distributions.
 */
#include <math.h>

#include "numeric/random.h"

/* Marsaglia's polar method. */
static void
normal_pair(Random *random, double pair[2])
{
	double u, v, square;

	do
	{
		u = 2 * random_uniform(random) - 1;
		v = 2 * random_uniform(random) - 1;
		square = u * u + v * v;
	} while (square >= 1);

	double factor = sqrt(-2 * log(square) / square);

	pair[0] = u * factor;
	pair[1] = v * factor;
}

double
random_normal(Random *random)
{
	double pair[2];

	normal_pair(random, pair);
	return pair[0];
}

void
random_normals(Random *random, double *draws, size_t count)
{
	for (size_t i = 0; i + 1 < count; i += 2)
		normal_pair(random, draws + i);
	if (count % 2 == 1)
		draws[count - 1] = random_normal(random);
}

/* By rejection from a cubed normal (Marsaglia and Tsang, 2000), which needs a shape of 1. */
double
random_gamma(Random *random, double shape)
{
	double shrink = shape < 1 ? pow(random_uniform(random), 1 / shape) : 1;
	double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;

	for (;;)
	{
		double x = random_normal(random);
		double root = 1 + x / sqrt(9 * d);
		double cube = root * root * root;

		if (cube > 0 && log(random_uniform(random)) < x * x / 2 + d * (1 - cube + log(cube)))
			return d * cube * shrink;
	}
}

double
random_chi_square(Random *random, double df)
{
	return 2 * random_gamma(random, df / 2);
}
