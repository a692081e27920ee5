/*
 * reml.h
 *		Penalised least squares, with each curve's smoothness chosen by REML.
 */
#ifndef ATTRIB_TVC_REML_H
#define ATTRIB_TVC_REML_H

#include "tvc/coordinates.h"

/* With G and c the reduced sums, and S the diagonal penalty. */
typedef struct Smoothing
{
	Matrix gram;     /* G */
	double *moments; /* c */
	double squares;  /* y'y */

	bool has_converged; /* else what follows is meaningless */
	double *rho;        /* ln lambda, by regressor */
	double *penalty;    /* the diagonal of S */
	Matrix inverse;     /* (G + S)^-1 */
	double *solution;   /* a = (G + S)^-1 c */
	double misfit;      /* D = y'y - a'c */
	double variance;    /* sigma^2 */
	double criterion;   /* V, the negative restricted log-likelihood */
} Smoothing;

/* Searches from `start` alone, or from three standard places if that is NULL. */
extern Smoothing smooth_by_reml(const Equation *equation, const Coordinates *coordinates,
								CurveSums sums, const double *start);

/* At a given smoothness.  The variance and criterion are not meaningful. */
extern Smoothing smooth_at(const Equation *equation, const Coordinates *coordinates, CurveSums sums,
						   const double *rho);

/* The usual work of a search from three places, in rows of a pass. */
extern uint64_t search_work(const Equation *equation);

#endif
