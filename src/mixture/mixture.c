/*
 * mixture.c
 *		Fewer draws from many.
 */
#include "mixture/mixture.h"

#include "base/host.h"
#include "numeric/vector.h"

MixtureDraws
thin_draws(MixtureDraws draws, size_t count)
{
	size_t length = draw_length(draws.shape);
	double *values = NEW_ARRAY(double, count *length);

	for (size_t i = 0; i < count; i++)
		memcpy(values + i * length, draw_component(draws, spaced(i, count, draws.count), 0),
			   length * sizeof(double));
	return (MixtureDraws){draws.shape, count, values};
}

MixtureDraws
mean_draw(MixtureDraws draws)
{
	MixtureShape shape = draws.shape;
	double *mean = NEW_ZEROS(double, draw_length(shape));
	double *covariance = NEW_ARRAY(double, triangle_size(shape.width));
	double share = 1 / (double) draws.count;

	for (size_t k = 0; k < shape.components; k++)
	{
		double *sums = mean + k * component_length(shape);

		for (size_t draw = 0; draw < draws.count; draw++)
		{
			const double *component = draw_component(draws, draw, k);
			const double *factor = component + at_factor(shape);

			triangle_outer(factor, factor, shape.width, covariance);
			add_scaled(sums, share, component, at_factor(shape));
			add_scaled(sums + at_factor(shape), share, covariance, triangle_size(shape.width));
			host_check_interrupts();
		}
		triangle_cholesky(sums + at_factor(shape), shape.width);
	}
	return (MixtureDraws){shape, 1, mean};
}
