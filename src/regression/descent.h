/*
 * descent.h
 *		Follows the LASSO's solutions down a path of lambdas.  Private to regression/.
 *
 * Training set 0 is all rows, and set f + 1 is all but fold f.  Each minimises
 *
 *		-log-likelihood / n + lambda * sum of sd[j] |b[j]|
 */
#ifndef ATTRIB_REGRESSION_DESCENT_H
#define ATTRIB_REGRESSION_DESCENT_H

#include "regression/folds.h"

typedef struct Descent Descent;

/* Fits the intercept of each set, at an infinite lambda. */
extern Descent *descent_create(Folds *folds);
extern double descent_largest_lambda(const Descent *descent); /* that leaves all else at zero */

/* Solves every set, well enough to score it.  Lambdas must fall by a constant factor. */
extern void descent_step(Descent *descent, double lambda);

/* Solves set 0 from `start`, to full accuracy.  Returns the log-likelihood. */
extern double descent_polish(Descent *descent, double lambda, const double *start);

extern const double *descent_solution(const Descent *descent, size_t set);
extern double descent_penalty(const Descent *descent); /* set 0's, at a lambda of 1 */

#endif
