/*
 * likelihood.h
 *		The log-likelihood of a treatment model, by each equation's own coefficients.
 */
#ifndef ATTRIB_TREATMENT_LIKELIHOOD_H
#define ATTRIB_TREATMENT_LIKELIHOOD_H

#include "treatment/posterior.h"

/* Derivatives are by the coefficients of each equation in turn, and lastly by theta. */
static inline size_t
slope_count(const TreatmentRows *rows)
{
	return (size_t) rows->equations * rows->column_count + 1;
}

/* Adds each point's to its value. */
extern void add_log_likelihoods(const TreatmentRows *rows, const PointSweep *sweeps, size_t count,
								double *values);

/* The sums have a gradient, and at order 2 the information, unless their value is not finite. */
extern Sums likelihood_pass(const TreatmentRows *rows, Copula copula, const double *coefficients,
							int order);

#endif
