/*
 * centres.h
 *		Centres the regressors that lie far from 0.
 *
 * With x = c + z, the term beta(t) x moves the intercept by c beta(t).  The
 * intercept's curve must undo that, its penalty resists, and beta comes out flat.
 * So such an x is fitted as x - c, and the intercept is turned back afterwards.
 * Only the penalty tells the two fits apart: it now smooths the intercept at x = c.
 *
 * A regressor's *parent* is the intercept or, for x:g, the flag of its level.  Its
 * *distance* is the size of its mean over that flag's rows, in standard deviations.
 */
#ifndef ATTRIB_TVC_CENTRES_H
#define ATTRIB_TVC_CENTRES_H

#include "tvc/coordinates.h"

typedef struct Centre
{
	size_t parent;
	double mean;
	double distance; /* 0 without a parent */
} Centre;

extern Centre centre_of(const Equation *equation, CurveSums sums, size_t regressor);

/* Centres the regressors whose sums have lost too many digits, and says whether there are any. */
extern bool centre_before_summing(Equation *equation, CurveSums sums);

/* Centres a varying regressor, and changes the sums to match. */
extern void centre_in_sums(Equation *equation, CurveSums sums, size_t regressor);

/* A regressor's curve for the regressors as they were given, from all the coordinates. */
extern void expand_uncentred(const Equation *equation, const Coordinates *coordinates,
							 CurveSums sums, size_t regressor, const double *entries,
							 double *theta);

#endif
