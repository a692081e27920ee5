/*
 * diagnostics.h
 *		Whether Markov chains have converged, and how much their draws are worth.
 *
 * R-hat and the effective sample sizes (ESS) are those of Vehtari et al. (2021),
 * "Rank-normalization, folding, and localization", and equal rhat(), ess_bulk()
 * and ess_tail() of R's posterior package.  The one difference is that a single
 * stuck chain makes them NAN here, which counts as a failure to converge.
 */
#ifndef ATTRIB_BAYES_DIAGNOSTICS_H
#define ATTRIB_BAYES_DIAGNOSTICS_H

#include "base/host.h"

#define GOOD_RHAT 1.01
#define GOOD_ESS 400

/* The draws of one quantity, chain after chain. */
typedef struct Draws
{
	const double *values;
	size_t chains;
	size_t length; /* of each chain */
} Draws;

typedef struct DrawSummary
{
	double mean;
	double sd;
	double rhat;
	double ess; /* in the bulk */
	double ess_tail;
} DrawSummary;

typedef struct Bounds
{
	double low;
	double high;
} Bounds;

extern DrawSummary summarize_draws(Draws draws);

/*
 * At most 1 if R-hat is below GOOD_RHAT and both sizes reach `least_ess`.
 * Otherwise it guesses how many times longer the chains must be, or is infinite.
 */
extern double convergence_shortfall(DrawSummary summary, double least_ess);

/* As in "R-hat 1.08, bulk ESS 54 and tail ESS 120". */
extern const char *describe_convergence(DrawSummary summary);

/* Interpolates between neighbours, as percentile_cont does.  `count` is at least 1. */
extern double sorted_quantile(const double *sorted, size_t count, double chance);

/* With equal tails.  NAN if a value is not finite, or if there are none. */
extern Bounds central_interval(const double *values, size_t count, double confidence);

#endif
