/*
 * sampler.h
 *		One Markov chain of the mixture logit.
 *
 * A Chain is flat, so that any process can take it up where another left it.
 */
#ifndef ATTRIB_MIXTURE_SAMPLER_H
#define ATTRIB_MIXTURE_SAMPLER_H

#include "mixture/cohort.h"
#include "mixture/mixture.h"
#include "numeric/random.h"

/* It lies at a multiple of 64, and its arrays follow it. */
typedef struct Chain
{
	MixtureShape shape;
	Random random;
	double step_size;
} Chain;

/* What an iteration gives beside its draw. */
typedef struct Iteration
{
	double log_likelihood;       /* given each z, with the components summed out */
	double paper_log_likelihood; /* given each user's coefficients */
	bool diverged;
} Iteration;

extern size_t chain_bytes(const Cohort *cohort, MixtureShape shape); /* a multiple of 64 */

typedef struct Sampler Sampler;

/* `chain` has its shape and its stream, and is either new or as another sampler left it. */
extern Sampler *sampler_create(Chain *chain, const Cohort *cohort, const MixturePrior *prior);

/* Puts a new chain at a random place. */
extern void sampler_start(Sampler *sampler);

/* Tunes the chain over this many iterations, each of which counts as a step of progress. */
extern void sampler_warm_up(Sampler *sampler, size_t iterations);

/* `residuals` gets, for each covariate, its sum over all rows times y - sigma(x' beta). */
extern Iteration sampler_iterate(Sampler *sampler, double *draw, double *residuals);

#endif
