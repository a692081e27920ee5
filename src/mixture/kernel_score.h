/*
 * kernel_score.h
 *		Scores, with draws side by side in the lanes.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_SCORE_H
#define ATTRIB_MIXTURE_KERNEL_SCORE_H

#include "mixture/kernel_integral.h"
#include "numeric/logistic_normal.h"
#include "numeric/vector.h"

#define GROUPS (SCORING_DRAWS / LANES)

/* This gives 16,384 points for each component, and an error near 0.3%. */
#define HISTORY_ROUNDS 8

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

static double
stranger_chance(MixtureShape shape, const float *draws, const float *row)
{
	const Lanes *component = (const Lanes *) draws;
	Lanes total = {0};

	for (size_t group = 0; group < GROUPS; group++)
		for (size_t k = 0; k < shape.components; k++)
		{
			total += component[AT_SIZE] * chance_in_component(component, shape.width, row);
			component += component_length(shape);
		}

	return fmin(1, lanes_sum(total) / SCORING_DRAWS);
}

/* Weighs the components by the history's likelihood, in a running mean. */
static void
add_group(Integrator *integrator, MixtureShape shape, const Lanes *draws, size_t group,
		  const float *rows, Lanes *means)
{
	Random random = random_stream(0, group);
	Lanes total = {0}, row[1 + MOST_COEFFICIENTS];

	for (size_t k = 0; k < shape.components; k++)
	{
		const Lanes *component = draws + group * draw_length(shape) + k * component_length(shape);

		integrator->component = component;
		for (size_t t = 0; t < all_rows(integrator); t++)
		{
			for (size_t j = 0; j <= shape.width; j++)
				row[j] = lanes_of(rows[t * (1 + shape.width) + j]);
			integrator_set_row(integrator, t, row);
		}
		find_mode(integrator);

		const Integral *integral = integrate(integrator, &random, HISTORY_ROUNDS);
		Lanes weight = integral->log_likelihood + lanes_log(component[AT_SIZE]);
		Lanes share = k == 0 ? lanes_of(1) : lanes_logistic(weight - total);

		total = k == 0 ? weight : lanes_log_sum(total, weight);
		for (size_t t = 0; t < integrator->target_count; t++)
			means[t] = (1 - share) * means[t] + share * integral->chances[t];
	}
}

static void
history_chances(MixtureShape shape, const float *draws, const float *rows, size_t history,
				size_t targets, double *chances)
{
	Integrator *integrator = integrator_create(shape.width, history + targets);
	Lanes *means = lanes_new(targets);

	integrator_begin(integrator, history, targets);
	set_zero(chances, targets);
	for (size_t group = 0; group < GROUPS; group++)
	{
		add_group(integrator, shape, (const Lanes *) draws, group, rows, means);
		for (size_t t = 0; t < targets; t++)
			chances[t] += lanes_sum(means[t]) / SCORING_DRAWS;
	}
}

static void
mean_logistics(float *means, const float *variances, size_t count)
{
	for (size_t i = 0; i < count; i += LANES)
		*(Lanes *) (means + i) =
			mean_logistic(*(Lanes *) (means + i), *(const Lanes *) (variances + i));
}

#endif
