/*
 * random.c
 *		Draws from discrete distributions.
 */
#include "numeric/random.h"

#include <math.h>

/* Up to this mean, counting the steps of the distribution function is the faster way. */
#define LARGEST_TABLED_MEAN 100
#define MOST_STEPS 192

#define MOST_COUNTED_TRIALS 32

void
random_shuffle(Random *random, uint32_t *items, size_t count)
{
	for (size_t i = count; i > 1; i--)
	{
		uint32_t chosen = random_below(random, (uint32_t) i);
		uint32_t last = items[i - 1];

		items[i - 1] = items[chosen];
		items[chosen] = last;
	}
}

/* Transformed rejection with squeeze, for means of 10 or more (Hörmann, 1993). */
static double
poisson_by_rejection(Random *random, double mean)
{
	double b = 0.931 + 2.53 * sqrt(mean);
	double a = -0.059 + 0.02483 * b;
	double sure = 0.9277 - 3.6224 / (b - 2);

	for (;;)
	{
		double u = random_uniform(random) - 0.5;
		double v = random_uniform(random);
		double edge = 0.5 - fabs(u);
		double k = floor((2 * a / edge + b) * u + mean + 0.43);

		if (edge >= 0.07 && v <= sure)
			return k;
		if (k < 0 || (edge < 0.013 && v > edge))
			continue;
		if (log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)) <=
			k * log(mean) - mean - lgamma(k + 1))
			return k;
	}
}

double
random_poisson(Random *random, double mean)
{
	if (mean >= 10)
		return poisson_by_rejection(random, mean);

	double floor = exp(-mean);
	double count = 0;

	for (double product = random_uniform(random); product > floor; count++)
		product *= random_uniform(random);
	return count;
}

/*
 * Of a Poisson number of trials, the successes and failures are independent
 * Poisson numbers.  So draw a few less than all trials in that way, again and
 * again, and count the last ones.
 */
double
random_binomial(Random *random, double trials, double chance)
{
	double successes = 0;

	while (trials > MOST_COUNTED_TRIALS)
	{
		double mean = trials - 2 * sqrt(trials);
		double won = random_poisson(random, mean * chance);
		double lost = random_poisson(random, mean * (1 - chance));

		if (won + lost <= trials)
		{
			successes += won;
			trials -= won + lost;
		}
	}
	for (int i = 0; i < (int) trials; i++)
		successes += random_uniform(random) < chance;
	return successes;
}

/* A draw is the number of steps below a uniform 31-bit integer, which is a hash of its number. */
VECTORIZED static void
count_steps_below(uint64_t key, uint32_t first, size_t count, const int32_t *steps, int step_count,
				  double *draws)
{
	for (size_t block = 0; block < count; block += POISSON_LANES)
	{
		int32_t uniform[POISSON_LANES];
		int32_t below[POISSON_LANES] = {0};

#pragma omp simd
		for (uint32_t lane = 0; lane < POISSON_LANES; lane++)
		{
			uint32_t x = (first + (uint32_t) block + lane) * 0x9E3779B9U + (uint32_t) key;

			x = (x ^ x >> 16) * 0x7FEB352DU + (uint32_t) (key >> 32);
			x = (x ^ x >> 15) * 0x846CA68BU;
			uniform[lane] = (int32_t) ((x ^ x >> 16) >> 1);
		}
		for (int step = 0; step < step_count; step++)
#pragma omp simd
			for (int lane = 0; lane < POISSON_LANES; lane++)
				below[lane] += steps[step] <= uniform[lane];
#pragma omp simd
		for (int lane = 0; lane < POISSON_LANES; lane++)
			draws[block + lane] = below[lane];
	}
}

void
random_poisson_lanes(uint64_t key, uint32_t first, size_t count, double mean, double *draws)
{
	if (mean > LARGEST_TABLED_MEAN)
	{
		for (size_t i = 0; i < count; i++)
		{
			Random random = random_stream(key, first + i);

			draws[i] = poisson_by_rejection(&random, mean);
		}
		return;
	}

	/* Most calls have the mean of the one before, since most counts are 1. */
	static double tabled_mean = -1;
	static int32_t steps[MOST_STEPS];
	static int step_count;

	if (mean != tabled_mean)
	{
		double chance = exp(-mean) * 0x1p31;

		step_count = 0;
		for (double sum = chance; sum < INT32_MAX && step_count < MOST_STEPS; sum += chance)
		{
			steps[step_count++] = (int32_t) (sum + 0.5);
			chance *= mean / step_count;
		}
		tabled_mean = mean;
	}
	count_steps_below(key, first, count, steps, step_count, draws);
}
