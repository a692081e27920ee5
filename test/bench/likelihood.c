/*
 * likelihood.c
 *		Prints the CPU seconds of one log-likelihood of a treatment model, at 365,847 rows.
 */
#include <stdio.h>
#include <time.h>

#include "../unit/offers.h"
#include "numeric/random.h"
#include "treatment/jobs.h"

#define RUNS 5

int
main(void)
{
	const TreatmentRows *rows = offer_rows(365847, 3);
	Posterior posterior = {rows, {COPULA_CLAYTON, 0.25, -0.35, true}};
	Matrix points = points_create(rows, JOB_POINTS);
	Random random = random_stream(1, 0);
	double values[JOB_POINTS], least = INFINITY;

	/* Intercepts of -1 keep every row possible. */
	for (size_t i = 0; i < points.rows; i++)
		for (size_t k = 0; k < points.columns; k++)
			matrix_row(points, i)[k] =
				0.05 * random_normal(&random) - (rows->parameters[k].column == 0);
	for (int run = 0; run < RUNS; run++)
	{
		clock_t start = clock();

		log_posteriors(posterior, points, values);
		least = fmin(least, (double) (clock() - start) / CLOCKS_PER_SEC);
	}
	printf("%.6f\n", least / JOB_POINTS);
	return !isfinite(sum_of(values, JOB_POINTS));
}
