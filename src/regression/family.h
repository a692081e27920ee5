/*
 * family.h
 *		The likelihoods of one row, as loops over arrays of rows.
 *
 * A family has one linear predictor, or for beta two: the logit of the mean and
 * the log of the precision.  A binary y may be a share: the row then stands for
 * successes of weight w y and failures of weight w (1 - y).
 */
#ifndef ATTRIB_REGRESSION_FAMILY_H
#define ATTRIB_REGRESSION_FAMILY_H

#include "design/frame.h"
#include "numeric/newton.h"

#define MOST_PREDICTORS 2

/* Stands for the infinite predictor of a separated row, so that 0 times it is 0. */
#define CERTAIN 1e100

/* Up to BLOCK_ROWS rows.  All outputs are already multiplied by the weight. */
typedef struct RowTerms
{
	size_t count;
	double y[BLOCK_ROWS];
	double w[BLOCK_ROWS];
	double eta[MOST_PREDICTORS][BLOCK_ROWS];

	double value[BLOCK_ROWS];              /* the log-likelihood; for linear, -residual^2 / 2 */
	double u[MOST_PREDICTORS][BLOCK_ROWS]; /* its derivatives by the predictors */
	double h[3][BLOCK_ROWS];               /* the information, at the sum of two such indexes */
	double rounding;                       /* as in Sums */
	double sharpest;                       /* beta: the largest of the lesser shape parameters */
} RowTerms;

typedef struct Family
{
	const char *name;
	size_t predictor_count;
	bool is_binary;
	bool is_canonical; /* the observed information is the expected one */
	void (*evaluate)(RowTerms *rows, Information information);

	/* The mean, and its first derivative by the first predictor, for any number of rows. */
	void (*mean)(const double *eta, size_t count, double *mean, double *slope);
	double (*bend)(double eta, double mean); /* the second derivative over the first */
} Family;

extern const Family logit_family;
extern const Family probit_family;
extern const Family linear_family;
extern const Family beta_family;

/* As in betareg, at each row's own precision.  Overwrites all but y and the second predictor. */
extern void beta_deviance_residuals(RowTerms *rows, double *residuals);

/* Keeps exp() of it, and products of that, far from underflow. */
#define LARGEST_EXPONENT 300

/* exp(-|eta|), from which the logistic function and its complement follow without cancelling. */
static ALWAYS_INLINE double
lesser_odds(double eta)
{
	return exp(-LESSER(fabs(eta), LARGEST_EXPONENT));
}

#endif
