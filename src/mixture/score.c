/*
 * score.c
 *		Scores for strangers, for users with a history, and for known users.
 */
#include "mixture/score.h"

#include "numeric/vector.h"

DrawLanes
draw_lanes(MixtureDraws draws, const Kernels *kernels)
{
	size_t length = draw_length(draws.shape), lanes = kernels->lanes;
	float *values = aligned_floats(SCORING_DRAWS * length);

	for (size_t i = 0; i < SCORING_DRAWS; i++)
	{
		const double *draw = draw_component(draws, spaced(i, SCORING_DRAWS, draws.count), 0);

		for (size_t j = 0; j < length; j++)
			values[(i / lanes * length + j) * lanes + i % lanes] = (float) draw[j];
	}
	return (DrawLanes){kernels, draws.shape, values};
}

double
score_stranger(DrawLanes draws, const float *row)
{
	return draws.kernels->stranger(draws.shape, draws.values, row);
}

void
score_history(DrawLanes draws, const float *rows, size_t history, size_t targets, double *chances)
{
	if (history > 0)
		draws.kernels->history(draws.shape, draws.values, rows, history, targets, chances);
	else
		for (size_t t = 0; t < targets; t++)
			chances[t] = score_stranger(draws, rows + t * (1 + draws.shape.width));
}

VECTORIZED double
score_profile(const Kernels *kernels, MixtureDraws spread, const Profiles *profiles, size_t user,
			  const float *row)
{
	size_t width = spread.shape.width, stride = AT_COEFFICIENTS + width;
	double x[MOST_COEFFICIENTS], slopes[MOST_COEFFICIENTS];
	float means[MOST_LANES] = {0}, variances[MOST_LANES] = {0};
	double chance = 0, total = 0;

	for (size_t j = 0; j < width; j++)
		x[j] = row[1 + j];
	for (size_t k = 0; k < spread.shape.components; k++)
	{
		double mean = row[0];

		for (size_t j = 0; j < width; j++)
			mean += x[j] * profile_value(profiles, user, k * stride + AT_COEFFICIENTS + j);
		triangle_transposed_times(draw_component(spread, 0, k) + at_factor(spread.shape), x, width,
								  slopes);
		means[k] = (float) mean;
		variances[k] = profile_value(profiles, user, k * stride + AT_SHRINKAGE) *
					   (float) dot(slopes, slopes, width);
	}
	kernels->chances(means, variances, spread.shape.components);
	for (size_t k = 0; k < spread.shape.components; k++)
	{
		double membership = profile_value(profiles, user, k * stride + AT_MEMBERSHIP);

		chance += membership * means[k];
		total += membership;
	}
	return chance / total;
}
