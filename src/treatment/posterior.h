/*
 * posterior.h
 *		The log posterior of a treatment model, and its derivatives.
 *
 * For a treatment d, covariates x, instruments z and effect modifiers h, all centred:
 *
 *		eta1 = g0 + x'g + z'gz
 *		eta2 = b0 + s + (a0 + h'a) d		s = x'b + delta a0 z'xi
 *		eta3 = w2 + w1 s + a2 d
 *		tau = lowest + (HIGHEST_TAU - lowest) / (1 + exp(-phi))
 *
 * A *point* is a value for each parameter.  See Chiong, Chen and Yang (2017).
 */
#ifndef ATTRIB_TREATMENT_POSTERIOR_H
#define ATTRIB_TREATMENT_POSTERIOR_H

#include "numeric/newton.h"
#include "treatment/rows.h"

/* What may differ between fits to the same rows. */
typedef struct Assumptions
{
	CopulaFamily family;
	double delta; /* at 0, xi is not a parameter */
	double theta; /* NAN, or its value if phi is not a parameter */
	bool has_priors;
} Assumptions;

typedef struct Posterior
{
	const TreatmentRows *rows;
	Assumptions assumptions;
} Posterior;

static inline size_t
phi_index(const TreatmentRows *rows)
{
	return rows->parameter_count - 1;
}

extern bool parameter_is_free(Posterior posterior, size_t k);
extern double phi_of_tau(Posterior posterior, double tau);
extern Copula copula_at(Posterior posterior, const double *point);

/* Fills `column_count` coefficients for each equation in turn. */
extern void find_coefficients(Posterior posterior, const double *point, double *coefficients);

/* Up to SWEEP points, as sweep_predictors() takes them. */
typedef struct PointSweep
{
	size_t count;
	Copula copulas[SWEEP];
	Sweep *coefficients[MOST_EQUATIONS];
} PointSweep;

static inline size_t
sweep_count(size_t points)
{
	return round_up(points, SWEEP) / SWEEP;
}

/* sweep_count() of them. */
extern const PointSweep *point_sweeps_create(Posterior posterior, Matrix points);

/* For each row of `points`, up to a constant.  It is minus infinity at an impossible point. */
extern void log_posteriors(Posterior posterior, Matrix points, double *values);

/* Adds to sums that start at zero: the value, the gradient and, at order 2, minus the Hessian. */
extern void posterior_pass(Posterior posterior, const double *point, int order, Sums *sums);

#endif
