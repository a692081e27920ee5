/*
 * copula_families.h
 *		What each family supplies to copula.c, and the steps that they share.
 *
 * A kernel is a sequence of short loops over a block.  Comparisons and calls to
 * libm get loops of their own, so that each compiles to vector code.
 */
#ifndef ATTRIB_TREATMENT_COPULA_FAMILIES_H
#define ATTRIB_TREATMENT_COPULA_FAMILIES_H

#include "numeric/vector.h"
#include "treatment/copula.h"

/* Beyond this, the logistic distribution is within 1e-15 of 0 or 1. */
#define LARGEST_ETA 35.0

static ALWAYS_INLINE double
clamp_size(double x, double largest)
{
	double size = fabs(x);

	return copysign(size < largest ? size : largest, x);
}

extern void clayton_log_cell(double theta, CopulaCell cell, Predictors rows, double *log_p);
extern void clayton_cell_slopes(double theta, CopulaCell cell, Predictors rows, const double *log_p,
								int order, CellSlopes *slopes);
extern void clayton_chances(double theta, int equations, Predictors rows, Chances *chances);

/* The chance that two equations both give 1. */
extern void frank_both(double theta, Predictors rows, double *p);
extern void gaussian_both(double theta, Predictors rows, double *p);

extern double frank_tau(double theta);

/* The chance that one equation gives 1. */
extern void logistic_chances(const double *eta, size_t count, double *q);

#endif
