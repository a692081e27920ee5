/*
 * candidate.h
 *		The chains for one number of components, which run in workers.
 */
#ifndef ATTRIB_MIXTURE_CANDIDATE_H
#define ATTRIB_MIXTURE_CANDIDATE_H

#include "mixture/basis.h"
#include "mixture/sampler.h"

/* A model keeps this many draws. */
#define KEPT_DRAWS 1000

/* What the candidates of a fit share. */
typedef struct Sampling
{
	const Cohort *cohort;
	MixturePrior prior;
	Basis basis;
	size_t chains;
	size_t warm_up;
	uint64_t seed;
} Sampling;

/* The draws of one chain after its warm-up. */
typedef struct ChainLog
{
	Chain *state; /* NULL before the warm-up */
	size_t length;
	Iteration *iterations;
	double *quantities;
	double *features;  /* as for relabel() */
	double *residuals; /* as from sampler_iterate() */

	size_t stride; /* whole draws are large, so only every stride-th is kept */
	double *draws;
} ChainLog;

/* For each draw, in the arrays of quantities, features and residuals. */
static inline size_t
logged_numbers(const Basis *basis, MixtureShape shape)
{
	return quantity_count(basis, shape) + shape.components * at_factor(shape) + shape.width;
}

typedef struct Candidate
{
	const Sampling *sampling;
	MixtureShape shape;
	size_t chains; /* that have run, all to one length */
	ChainLog *logs;
} Candidate;

extern Candidate *candidate_create(const Sampling *sampling, size_t components);

/*
 * Brings the first `chains` chains of each candidate to `length` draws, as one
 * stage of progress.  The draws depend on the seed alone, and not on these steps.
 */
extern void candidates_advance(Candidate *const *candidates, size_t count, size_t chains,
							   size_t length, const char *stage);

#endif
