/*
 * training.h
 *		The state of a LASSO's training sets, and the passes that serve them.  Private to descent.c.
 */
#ifndef ATTRIB_REGRESSION_TRAINING_H
#define ATTRIB_REGRESSION_TRAINING_H

#include "numeric/quadratic.h"
#include "regression/descent.h"

typedef struct Set
{
	double n;
	double *means;
	double *scales; /* of the penalty: the sd, 0 for the intercept, infinite for an idle column */

	double *point;
	double value; /* the log-likelihood there, and its gradient */
	double *gradient;
	double *base; /* the best point so far */
	double base_objective;
	bool is_guess;
	bool is_done;

	Quadratic quadratic;
	Cross *cross;
	double *curved_at;
	double reach; /* the staleness up to which a Hessian serves */
	bool wants_curvature;
	bool may_borrow; /* the Hessians at set 0's point */
	bool borrows;

	double *past_points; /* the two solutions before the last, the later first */
	double *past_gradients;
} Set;

struct Descent
{
	Folds *folds;
	Block *block;
	size_t size;
	Set *sets;
	size_t set_count;
	size_t lanes;
	size_t steps;
	double lambda;  /* of the last */
	bool *is_level; /* by column */
	double *penalties;
	Symmetric of_fold; /* set 0's Hessian on the fold at hand */

	/* In lanes. */
	double *points;
	double *gradients;
	double *values;
	double *included; /* 0 for the set that leaves out the fold at hand, and else 1 */
	double *by_row;   /* three arrays */
};

/* Finds each set's means and scales. */
extern void training_standardize(Descent *descent);

/* Finds each set's value and gradient at its point, and its Hessian if it wants that. */
extern void training_evaluate(Descent *descent);

/* About the root mean square of the change in the linear predictor. */
extern double set_distance(const Descent *descent, const Set *set, const double *a,
						   const double *b);

/* The set's distance from where a Hessian was taken, or more if one level has moved far. */
extern double set_staleness(const Descent *descent, const Set *set, const double *curved_at);

#endif
