/*
 * treatment_test.c
 *		The derivatives of a treatment model's posterior, and the smoothing of its weights.
 */
#include "check.h"
#include "offers.h"
#include "treatment/sample.h"

#define STEP 1e-4

static Sums
sums_at(Posterior posterior, const double *point, int order)
{
	Sums sums = sums_create((Shape){posterior.rows->parameter_count});

	posterior_pass(posterior, point, order, &sums);
	return sums;
}

static bool
matches(double have, double difference)
{
	return fabs(have - difference / (2 * STEP)) < 1e-4 * (1 + fabs(have));
}

/* Counts the slopes by one parameter that differences contradict. */
static size_t
count_wrong_slopes(Posterior posterior, const double *point, const Sums *sums, size_t k)
{
	Matrix moved = points_create(posterior.rows, 2);
	double values[2];

	for (size_t side = 0; side < 2; side++)
	{
		add_scaled(matrix_row(moved, side), 1, point, moved.columns);
		matrix_row(moved, side)[k] += side ? STEP : -STEP;
	}
	log_posteriors(posterior, moved, values);

	const double *below = sums_at(posterior, matrix_row(moved, 0), 1).gradient;
	const double *above = sums_at(posterior, matrix_row(moved, 1), 1).gradient;
	size_t wrong = !matches(sums->gradient[k], values[1] - values[0]);

	for (size_t j = 0; j < moved.columns; j++)
		wrong += !matches(symmetric_get(sums->information, k, j), below[j] - above[j]);
	return wrong;
}

static void
test_derivatives(int equations, CopulaFamily family)
{
	Posterior posterior = {offer_rows(600, equations), {family, 0.25, NAN, true}};
	size_t count = posterior.rows->parameter_count, wrong = 0;
	double *point = NEW_ARRAY(double, count);
	Random random = random_stream(2, 0);

	for (size_t k = 0; k < count; k++)
		point[k] = 0.1 * random_normal(&random) + 0.5 * (k >= posterior.rows->effect_parameter);
	point[count - 1] = phi_of_tau(posterior, -0.1);

	Sums sums = sums_at(posterior, point, 2);

	for (size_t k = 0; k < count; k++)
		wrong += count_wrong_slopes(posterior, point, &sums, k);
	check(count == (equations == 3 ? 52 : 49) && isfinite(sums.value) && wrong == 0,
		  formatted("the gradient and Hessian equal differences: %s, %d equations",
					copula_names[family], equations));
}

/* u^-k has a Pareto tail of shape k, and for k < 1/2 the ESS n (1 - 2k) / (1 - k)^2. */
static void
test_weights(void)
{
	size_t count = 20000;
	double *logs = NEW_ARRAY(double, count), *weights = NEW_ARRAY(double, count);

	for (int heavy = 0; heavy < 2; heavy++)
	{
		double shape = heavy ? 0.9 : 0.2;

		for (size_t i = 0; i < count; i++)
			logs[i] = 1000 - shape * log(((double) i + 0.5) / (double) count);

		WeightQuality quality = smooth_weights(logs, count, weights);

		check_near(quality.pareto_k, shape, 0.07, "the shape of the weights' tail is found");
		check(weights_are_good(quality) == !heavy, "and only a light one is accepted");
		if (!heavy)
			check_near(quality.ess, (double) count * 0.6 / 0.64, 0.005, "with its ESS");
	}
	for (size_t i = 0; i < count; i++)
		logs[i] = -INFINITY;
	check(!weights_are_good(smooth_weights(logs, count, weights)), "impossible draws are not");
}

int
main(void)
{
	test_derivatives(3, COPULA_CLAYTON);
	test_derivatives(2, COPULA_CLAYTON);
	test_derivatives(2, COPULA_FRANK);
	test_weights();
	return checks_done();
}
