/*
 * score.c
 *		Scores for strangers, for users with a history, and for known users.
 */
#include "bayes/score.h"

#include "bayes/integral.h"
#include "numeric/logistic_normal.h"
#include "numeric/vector.h"

/* Scores average over 128 draws, and for a history over 32 points of each. */
#define GROUPS 8
#define DRAWS ((size_t) GROUPS * LANES)
#define HISTORY_ROUNDS 8

DrawLanes
draw_lanes(MixtureDraws draws)
{
	size_t length = draw_length(draws.shape);
	Lanes *values = lanes_new(GROUPS * length);

	for (size_t i = 0; i < DRAWS; i++)
	{
		const double *draw = draw_component(draws, spaced(i, DRAWS, draws.count), 0);

		for (size_t j = 0; j < length; j++)
			values[i / LANES * length + j][i % LANES] = (float) draw[j];
	}
	return (DrawLanes){draws.shape, values};
}

static ALWAYS_INLINE Lanes
chance_in_component(const Lanes *component, size_t width, const float *row)
{
	const Lanes *factor = component + AT_MEAN + width;
	const float *x = row + 1;
	Lanes mean = lanes_of(row[0]), variance = {0};

	for (size_t l = 0; l < width; l++)
	{
		Lanes slope = {0};

		for (size_t j = l; j < width; j++)
			slope += x[j] * factor[triangle_size(j) + l];
		mean += x[l] * component[AT_MEAN + l];
		variance += slope * slope;
	}
	return mean_logistic(mean, variance);
}

VECTORIZED double
score_stranger(DrawLanes draws, const float *row)
{
	const Lanes *component = draws.values;
	Lanes total = {0};

	for (size_t group = 0; group < GROUPS; group++)
		for (size_t k = 0; k < draws.shape.components; k++)
		{
			total += component[AT_SIZE] * chance_in_component(component, draws.shape.width, row);
			component += component_length(draws.shape);
		}

	return fmin(1, lanes_sum(total) / DRAWS);
}

/* Weighs the components by the history's likelihood, in a running mean. */
VECTORIZED static void
add_group(Integrator *integrator, DrawLanes draws, size_t group, const Lanes *rows, size_t history,
		  size_t targets, Lanes *means)
{
	Random random = random_stream(0, group);
	Lanes total = {0};

	for (size_t k = 0; k < draws.shape.components; k++)
	{
		const Lanes *component =
			draws.values + group * draw_length(draws.shape) + k * component_length(draws.shape);

		integrator_set(integrator, rows, history, targets, component);

		const Integral *integral = integrate(integrator, &random, HISTORY_ROUNDS);
		Lanes weight = integral->log_likelihood + lanes_log(component[AT_SIZE]);
		Lanes share = k == 0 ? lanes_of(1) : lanes_logistic(weight - total);

		total = k == 0 ? weight : lanes_log_sum(total, weight);
		for (size_t t = 0; t < targets; t++)
			means[t] = (1 - share) * means[t] + share * integral->chances[history + t];
	}
}

void
score_history(DrawLanes draws, const float *rows, size_t history, size_t targets, double *chances)
{
	size_t length = 1 + draws.shape.width;

	if (history == 0)
	{
		for (size_t t = 0; t < targets; t++)
			chances[t] = score_stranger(draws, rows + t * length);
		return;
	}

	Integrator *integrator = integrator_create(draws.shape.width, history + targets);
	Lanes *wide_rows = lanes_new((history + targets) * length);
	Lanes *means = lanes_new(targets);

	for (size_t i = 0; i < (history + targets) * length; i++)
		wide_rows[i] = lanes_of(rows[i]);
	set_zero(chances, targets);
	for (size_t group = 0; group < GROUPS; group++)
	{
		add_group(integrator, draws, group, wide_rows, history, targets, means);
		for (size_t t = 0; t < targets; t++)
			chances[t] += lanes_sum(means[t]) / DRAWS;
	}
}

/* Here the lanes are the components. */
VECTORIZED double
score_profile(MixtureDraws spread, const Profiles *profiles, size_t user, const float *row)
{
	size_t width = spread.shape.width;
	double x[MOST_COEFFICIENTS], slopes[MOST_COEFFICIENTS];
	Lanes memberships = {0}, means = {0}, variances = {0};

	for (size_t j = 0; j < width; j++)
		x[j] = row[1 + j];
	for (size_t k = 0; k < spread.shape.components; k++)
	{
		size_t at = k * (AT_COEFFICIENTS + width);
		double mean = row[0];

		for (size_t j = 0; j < width; j++)
			mean += x[j] * profile_value(profiles, user, at + AT_COEFFICIENTS + j);
		triangle_transposed_times(draw_component(spread, 0, k) + at_factor(spread.shape), x, width,
								  slopes);
		memberships[k] = profile_value(profiles, user, at + AT_MEMBERSHIP);
		means[k] = (float) mean;
		variances[k] =
			profile_value(profiles, user, at + AT_SHRINKAGE) * (float) dot(slopes, slopes, width);
	}
	return lanes_sum(memberships * mean_logistic(means, variances)) / lanes_sum(memberships);
}
