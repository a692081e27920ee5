/*
 * covariance.h
 *		The covariance of a fit's estimates: from the model, robust, or clustered.
 */
#ifndef ATTRIB_REGRESSION_COVARIANCE_H
#define ATTRIB_REGRESSION_COVARIANCE_H

#include "regression/fit.h"

typedef enum ErrorKind
{
	ERRORS_MODEL,
	ERRORS_HC0,
	ERRORS_HC1,
	ERRORS_CLUSTERED /* by the layout's key */
} ErrorKind;

typedef struct Covariance
{
	const Fit *fit;
	double scale;
	Matrix sandwich; /* without values for ERRORS_MODEL */
	double clusters;
} Covariance;

extern Covariance covariance_of(const Fit *fit, ErrorKind kind);

/* Fills the gradient, which starts at zero, of an estimate by the centred coefficients. */
typedef bool (*GradientFinder)(void *context, size_t index, double *gradient);

/* Of `count` estimates.  An error is NAN if `find` returns false, or the fit has no factor. */
extern double *standard_errors(const Covariance *covariance, size_t count, GradientFinder find,
							   void *context);

/*
 * For each term of the first design, the generalised variance inflation factor of
 * Fox and Monette (1992), and its root of degree twice the term's columns.
 * It leaves alone the entries of terms that have none.
 */
extern void variance_inflation(const Fit *fit, double *factors, double *adjusted);

#endif
