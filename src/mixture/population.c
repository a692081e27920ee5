/*
 * population.c
 *		The prior of the population's parameters, and their Gibbs step.
 */
#include "mixture/population.h"

#include "base/host.h"
#include "numeric/vector.h"

struct Population
{
	MixtureShape shape;
	const MixturePrior *prior;
	double *draw;
	double *root; /* R */
	double *spare[2];
};

Population *
population_create(MixtureShape shape, const MixturePrior *prior)
{
	Population *population = NEW(Population);
	size_t size = triangle_size(shape.width);

	*population = (Population){shape,
							   prior,
							   NEW_ARRAY(double, draw_length(shape)),
							   NEW_ARRAY(double, size),
							   {NEW_ARRAY(double, size), NEW_ARRAY(double, size)}};
	return population;
}

static const double *
root_at(Population *population, const double *component)
{
	MixtureShape shape = population->shape;
	double *root = population->root;

	memcpy(root, component + at_factor(shape), triangle_size(shape.width) * sizeof(double));
	for (size_t j = 0; j < shape.width; j++)
		root[triangle_diagonal(j)] = exp(root[triangle_diagonal(j)]);
	return root;
}

void
population_draw_at(Population *population, const double *position, double *draw)
{
	MixtureShape shape = population->shape;
	size_t length = component_length(shape);
	double total = 0;

	for (size_t at = 0; at < draw_length(shape); at += length)
	{
		total += draw[at + AT_SIZE] = exp(position[at + AT_SIZE]);
		memcpy(draw + at + AT_MEAN, position + at + AT_MEAN, shape.width * sizeof(double));
		triangle_invert(root_at(population, position + at), shape.width,
						draw + at + at_factor(shape));
	}
	for (size_t at = 0; at < draw_length(shape); at += length)
		draw[at + AT_SIZE] /= total;
}

/* Those of R_jj^2, after `count` observations.  A tied mean counts as one. */
static double
chi_square_degrees(const Population *population, size_t j, double count)
{
	const MixturePrior *prior = population->prior;

	return prior->degrees + count + (prior->tie > 0) - (double) (population->shape.width - 1 - j);
}

static double
add_prior_of_mean(const Population *population, const double *mean, double *by_mean,
				  double *by_root)
{
	const MixturePrior *prior = population->prior;
	size_t width = population->shape.width;
	double whitened[MOST_COEFFICIENTS];
	double log_density = 0;

	for (size_t j = 0; j < width; j++)
	{
		double distance = mean[j] - prior->mean[j];

		by_mean[j] -= prior->precision[j] * distance;
		log_density -= prior->precision[j] * distance * distance / 2;
	}
	if (prior->tie == 0)
		return log_density;
	triangle_times(population->root, mean, width, whitened);
	for (size_t j = 0; j < width; j++)
	{
		add_scaled(by_mean, -prior->tie * whitened[j], population->root + triangle_size(j), j + 1);
		add_scaled(by_root + triangle_size(j), -prior->tie * whitened[j], mean, j + 1);
	}
	return log_density - prior->tie * dot(whitened, whitened, width) / 2;
}

/* With G the derivative by F, that by R is -F' G F'. */
static double
add_prior_of_component(Population *population, const double *position, const double *draw,
					   double *gradient)
{
	MixtureShape shape = population->shape;
	size_t size = triangle_size(shape.width);
	const double *factor = draw + at_factor(shape);
	const double *root = root_at(population, position);
	double *by_root = gradient + at_factor(shape);

	triangle_outer(by_root, factor, shape.width, population->spare[0]);
	triangle_inner(factor, population->spare[0], shape.width, by_root);
	for (size_t i = 0; i < size; i++)
		by_root[i] = -by_root[i] - root[i];

	double log_density =
		add_prior_of_mean(population, position + AT_MEAN, gradient + AT_MEAN, by_root) -
		dot(root, root, size) / 2;

	for (size_t j = 0; j < shape.width; j++)
	{
		size_t at = triangle_diagonal(j);
		double degrees = chi_square_degrees(population, j, 0);

		by_root[at] = by_root[at] * root[at] + degrees;
		log_density += degrees * position[at_factor(shape) + at];
	}
	return log_density;
}

double
population_add_prior(Population *population, const double *position, const double *draw,
					 double *gradient)
{
	size_t length = component_length(population->shape), end = draw_length(population->shape);
	double concentration = population->prior->concentration;
	double users = 0, log_density = 0;

	for (size_t at = 0; at < end; at += length)
		users += gradient[at + AT_SIZE];
	for (size_t at = 0; at < end; at += length)
	{
		double w = position[at + AT_SIZE];

		gradient[at + AT_SIZE] += concentration - exp(w) - users * draw[at + AT_SIZE];
		log_density += concentration * w - exp(w) +
					   add_prior_of_component(population, position + at, draw + at, gradient + at);
	}
	return log_density;
}

static void
draw_bartlett(const Population *population, Random *random, double count, double *root)
{
	random_normals(random, root, triangle_size(population->shape.width));
	for (size_t j = 0; j < population->shape.width; j++)
		root[triangle_diagonal(j)] =
			sqrt(random_chi_square(random, chi_square_degrees(population, j, count)));
}

/* Fills `scatter` with I + F (sum of z z') F', and mu mu' for a tied mean. */
static bool
scatter_about_mean(Population *population, const double *draw, const double *sums, double *scatter)
{
	MixtureShape shape = population->shape;
	const double *factor = draw + at_factor(shape);
	const double *squares = sums + at_factor(shape);
	double column[MOST_COEFFICIENTS];

	for (size_t j = 0; j < shape.width; j++)
	{
		const double *row = factor + triangle_size(j);

		/* The symmetric matrix times the row is L row + L' row, less the diagonal's share. */
		triangle_transposed_times(squares, row, j + 1, column);
		for (size_t l = 0; l <= j; l++)
			column[l] += dot(squares + triangle_size(l), row, l);
		triangle_times(factor, column, j + 1, scatter + triangle_size(j));
		add_scaled(scatter + triangle_size(j), population->prior->tie * draw[AT_MEAN + j],
				   draw + AT_MEAN, j + 1);
		scatter[triangle_diagonal(j)] += 1;
	}
	return triangle_cholesky(scatter, shape.width);
}

/* mu ~ N(P^-1 b, P^-1), with P = (n + tie) R'R + precision and b = R'R sum beta + precision m. */
static void
redraw_mean(Population *population, Random *random, const double *draw, const double *sums,
			double *mean)
{
	const MixturePrior *prior = population->prior;
	size_t width = population->shape.width;
	const double *root = population->root;
	double *precision = population->spare[0], *inverse = population->spare[1];
	double b[MOST_COEFFICIENTS], spare[MOST_COEFFICIENTS];

	triangle_times(draw + at_factor(population->shape), sums + AT_MEAN, width, b);
	add_scaled(b, sums[AT_SIZE], draw + AT_MEAN, width);
	triangle_times(root, b, width, spare);
	triangle_transposed_times(root, spare, width, b);
	triangle_inner(root, root, width, precision);
	for (size_t i = 0; i < triangle_size(width); i++)
		precision[i] *= sums[AT_SIZE] + prior->tie;
	for (size_t j = 0; j < width; j++)
	{
		precision[triangle_diagonal(j)] += prior->precision[j];
		b[j] += prior->precision[j] * prior->mean[j];
	}
	if (!triangle_cholesky(precision, width))
		return;
	triangle_invert(precision, width, inverse);
	triangle_times(inverse, b, width, spare);
	for (size_t j = 0; j < width; j++)
		spare[j] += random_normal(random);
	triangle_transposed_times(inverse, spare, width, mean);
}

/* R'R ~ Wishart(nu + n, S^-1) is R = A L^-1, for S = L L' and Bartlett's A. */
static void
redraw_component(Population *population, Random *random, const double *draw, const double *sums,
				 double *position, double *map)
{
	MixtureShape shape = population->shape;
	double *root = population->root, **spare = population->spare;
	double shift[MOST_COEFFICIENTS];

	/* Rounding can spoil a factorisation at an absurd position.  Then that part stays. */
	root_at(population, position);
	if (scatter_about_mean(population, draw, sums, spare[0]))
	{
		triangle_invert(spare[0], shape.width, spare[1]);
		draw_bartlett(population, random, sums[AT_SIZE], spare[0]);
		triangle_multiply(spare[0], spare[1], shape.width, root);
	}
	redraw_mean(population, random, draw, sums, position + AT_MEAN);

	memcpy(position + at_factor(shape), root, triangle_size(shape.width) * sizeof(double));
	for (size_t j = 0; j < shape.width; j++)
	{
		position[at_factor(shape) + triangle_diagonal(j)] = log(root[triangle_diagonal(j)]);
		shift[j] = draw[AT_MEAN + j] - position[AT_MEAN + j];
	}
	map[AT_SIZE] = 0;
	triangle_times(root, shift, shape.width, map + AT_MEAN);
	triangle_multiply(root, draw + at_factor(shape), shape.width, map + at_factor(shape));
}

void
population_redraw(Population *population, Random *random, const double *sums, double *position,
				  double *maps)
{
	MixtureShape shape = population->shape;
	size_t length = component_length(shape);
	double concentration = population->prior->concentration;
	double total = 0;

	population_draw_at(population, position, population->draw);
	for (size_t at = 0; at < draw_length(shape); at += length)
	{
		redraw_component(population, random, population->draw + at, sums + at, position + at,
						 maps + at);
		total += position[at + AT_SIZE] = random_gamma(random, concentration + sums[at + AT_SIZE]);
	}

	/* The sum of exp(w) tells nothing about pi, so it keeps its prior. */
	double scale = random_gamma(random, concentration * (double) shape.components) / total;

	for (size_t at = 0; at < draw_length(shape); at += length)
		position[at + AT_SIZE] = log(position[at + AT_SIZE] * scale);
}

void
population_draw_prior(Population *population, Random *random, double *draw)
{
	MixtureShape shape = population->shape;
	const MixturePrior *prior = population->prior;
	double normals[MOST_COEFFICIENTS];
	double total = 0;

	for (double *at = draw; at < draw + draw_length(shape); at += component_length(shape))
	{
		total += at[AT_SIZE] = random_gamma(random, prior->concentration);
		draw_bartlett(population, random, prior->tie > 0 ? -1 : 0, population->root);
		triangle_invert(population->root, shape.width, at + at_factor(shape));
		random_normals(random, normals, shape.width);
		triangle_times(at + at_factor(shape), normals, shape.width, at + AT_MEAN);
		for (size_t j = 0; j < shape.width; j++)
			at[AT_MEAN + j] = prior->tie > 0
								  ? at[AT_MEAN + j] / sqrt(prior->tie)
								  : prior->mean[j] + normals[j] / sqrt(prior->precision[j]);
	}
	for (double *at = draw; at < draw + draw_length(shape); at += component_length(shape))
		at[AT_SIZE] /= total;
}
