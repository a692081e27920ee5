/*
 * pareto.h
 *		Pareto-smoothed importance weights (Vehtari et al., 2024).
 */
#ifndef ATTRIB_NUMERIC_PARETO_H
#define ATTRIB_NUMERIC_PARETO_H

#include <stddef.h>

/* With a heavier tail than this, the weights cannot be trusted. */
#define GOOD_PARETO_K 0.7

typedef struct WeightQuality
{
	double pareto_k; /* the shape of the weights' upper tail */
	double ess;      /* 1 / the sum of their squares */
} WeightQuality;

/*
 * Fills weights that add up to 1, from at least 25 logarithms, which may be minus
 * infinity.  If they all are, the weights are equal and their ESS is 0.
 */
extern WeightQuality smooth_weights(const double *log_weights, size_t count, double *weights);

#endif
