/*
 * mixture.h
 *		The hierarchical logit with a mixture-of-normals prior (Nottorf, 2013).
 *
 * Row t of user i converts with the chance sigma(x_it' beta_i), and
 *
 *		beta_i ~ sum over k of pi_k N(mu_k, F_k F_k')
 *		pi ~ Dirichlet(a)		F_k F_k' ~ inverse Wishart(nu, I)
 *
 * with F_k lower triangular.  The covariates are scaled beforehand so that the
 * inverse Wishart's matrix is I.  An intercept comes first, so that it depends
 * on one element of z in beta = mu + F z; the sampler needs that to mix.
 */
#ifndef ATTRIB_MIXTURE_MIXTURE_H
#define ATTRIB_MIXTURE_MIXTURE_H

#include "numeric/triangle.h"

#define MOST_COMPONENTS 5
#define MOST_COEFFICIENTS 100

/* A draw holds, for one component after the other, pi, mu and the packed F. */
typedef struct MixtureShape
{
	size_t components;
	size_t width; /* the number of coefficients */
} MixtureShape;

#define AT_SIZE 0
#define AT_MEAN 1

static inline size_t
at_factor(MixtureShape shape)
{
	return AT_MEAN + shape.width;
}

static inline size_t
component_length(MixtureShape shape)
{
	return at_factor(shape) + triangle_size(shape.width);
}

static inline size_t
draw_length(MixtureShape shape)
{
	return shape.components * component_length(shape);
}

typedef struct MixtureDraws
{
	MixtureShape shape;
	size_t count;
	const double *values;
} MixtureDraws;

static inline const double *
draw_component(MixtureDraws draws, size_t draw, size_t component)
{
	return draws.values + draw * draw_length(draws.shape) +
		   component * component_length(draws.shape);
}

/* The i-th of `count` evenly spaced numbers below `total`. */
static inline size_t
spaced(size_t i, size_t count, size_t total)
{
	return (2 * i + 1) * total / (2 * count);
}

/* Evenly spaced draws, which repeat if there are too few. */
extern MixtureDraws thin_draws(MixtureDraws draws, size_t count);

/* One draw with the mean sizes, means and covariances. */
extern MixtureDraws mean_draw(MixtureDraws draws);

typedef struct MixturePrior
{
	double degrees;       /* nu */
	double concentration; /* a */

	/* If this is positive, mu ~ N(0, F F' / tie).  Otherwise its elements are independent. */
	double tie;
	double mean[MOST_COEFFICIENTS];
	double precision[MOST_COEFFICIENTS]; /* 0 with a tie */
} MixturePrior;

#endif
