/*
 * count_draws_test.c
 *		Poisson and binomial draws have the right mean and variance.
 */
#include <math.h>

#include "check.h"
#include "numeric/random.h"

#define DRAWS 40000

/* Within five standard errors; `excess` is the distribution's excess kurtosis. */
static void
check_moments(const double *draws, double mean, double variance, double excess, const char *name)
{
	double sum = 0;
	double squares = 0;

	for (int i = 0; i < DRAWS; i++)
	{
		sum += draws[i] - mean;
		squares += (draws[i] - mean) * (draws[i] - mean);
	}
	check(fabs(sum) < 5 * sqrt(variance * DRAWS) &&
			  fabs(squares / DRAWS / variance - 1) < 5 * sqrt((2 + excess) / DRAWS),
		  formatted("%s with mean %g", name, mean));
}

int
main(void)
{
	static const double sizes[] = {0.3, 1, 7, 33, 100, 101, 5000, 1e9};
	double *draws = NEW_ARRAY(double, DRAWS);
	double part[POISSON_LANES];
	Random random = random_stream(1, 2);

	for (const double *size = sizes; size < sizes + COUNT_OF(sizes); size++)
	{
		double variance = ceil(*size) * 0.2 * 0.8;

		for (int i = 0; i < DRAWS; i++)
			draws[i] = random_poisson(&random, *size);
		check_moments(draws, *size, *size, 1 / *size, "Poisson");
		for (int i = 0; i < DRAWS; i++)
			draws[i] = random_binomial(&random, ceil(*size), 0.2);
		check_moments(draws, ceil(*size) * 0.2, variance, 0.04 / variance, "binomial");

		uint64_t key = random_bits(&random);

		random_poisson_lanes(key, 0, DRAWS, *size, draws);
		check_moments(draws, *size, *size, 1 / *size, "Poisson lanes");
		random_poisson_lanes(key, 5, POISSON_LANES, *size, part);
		check(part[0] == draws[5] && part[15] == draws[20], "a draw does not depend on its batch");
	}
	return checks_done();
}
