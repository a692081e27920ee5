/*
 * sample.h
 *		Draws from a treatment model's posterior, by either of two samplers.
 */
#ifndef ATTRIB_TREATMENT_SAMPLE_H
#define ATTRIB_TREATMENT_SAMPLE_H

#include "numeric/pareto.h"
#include "numeric/random.h"
#include "treatment/grid.h"

/* So that a sample takes at most 240 MB. */
static inline size_t
most_draws(const TreatmentRows *rows)
{
	return 30000000 / rows->parameter_count;
}

typedef struct Sample
{
	Matrix points;
	double *weights; /* they add up to 1 */
	size_t chains;   /* that the points are, one after another; 0 for importance sampling */
	WeightQuality quality;
	double acceptance;
} Sample;

/* Importance sampling from the grid.  While the weights are poor, it adapts and draws more. */
extern Sample sample_grid(Crew crew, Assumptions assumptions, Grid grid, size_t draws,
						  uint64_t seed);
extern bool weights_are_good(WeightQuality quality);

/* About `count` of the points, spread over the sample, with weights that stand for the rest. */
extern Sample thin_sample(Sample sample, size_t count);

/* The Metropolis-adjusted Langevin algorithm.  Each chain warms up for half its `length` more. */
extern Sample sample_chains(Crew crew, Assumptions assumptions, const Node *start, size_t chains,
							size_t length, uint64_t seed);

typedef struct ChainState ChainState;

extern size_t chain_size(const TreatmentRows *rows);
extern void chain_job(Posterior posterior, ChainState *chain);

#endif
