/*
 * population.h
 *		The population's parameters as the sampler moves them.
 *
 * A *position* is laid out as a draw, but is free of constraints.  For each
 * component it holds w, where pi is proportional to exp(w), then mu, then
 * R = F^-1 with the logs of its diagonal.  Under the prior each exp(w) is gamma,
 * each R_jj^2 chi-square, and the rest of R standard normal (Bartlett, 1933).
 */
#ifndef ATTRIB_MIXTURE_POPULATION_H
#define ATTRIB_MIXTURE_POPULATION_H

#include "mixture/mixture.h"
#include "numeric/random.h"

typedef struct Population Population;

extern Population *population_create(MixtureShape shape, const MixturePrior *prior);

extern void population_draw_at(Population *population, const double *position, double *draw);

/*
 * Turns `gradient`, the log-likelihood's by log pi, mu and F, into the log
 * posterior's by the position.  Returns the log density of the prior.
 */
extern double population_add_prior(Population *population, const double *position,
								   const double *draw, double *gradient);

/*
 * A Gibbs step: moves `position` to a draw given every user's component and
 * coefficients, which `sums` describes as in a kernel's assign().  Fills `maps` so
 * that its map() keeps those coefficients as they are.
 */
extern void population_redraw(Population *population, Random *random, const double *sums,
							  double *position, double *maps);

/* A draw from the prior. */
extern void population_draw_prior(Population *population, Random *random, double *draw);

#endif
