/*
 * quadratic.h
 *		Maximises a quadratic less an L1 penalty: the Newton step of a LASSO.
 */
#ifndef ATTRIB_NUMERIC_QUADRATIC_H
#define ATTRIB_NUMERIC_QUADRATIC_H

#include "numeric/cholesky.h"

typedef struct Quadratic
{
	Symmetric curvature;
	bool is_factored; /* clear this after changing the curvature */
	bool is_definite;
	Cholesky *factor; /* of the coordinates that were not zero */
	bool *inactive;
	double *step;
} Quadratic;

extern Quadratic quadratic_create(Shape shape);

/*
 * Moves x by the d that maximises
 *
 *		gradient . d - d' curvature d / 2 - sum of penalties[j] |x[j] + d[j]|
 *
 * and leaves the quadratic's gradient there in `gradient`.  A coordinate with an
 * infinite penalty must be zero.  Stops when a sweep gains less than `least_gain`.
 */
extern void quadratic_maximize(Quadratic *quadratic, const double *penalties, double least_gain,
							   double *x, double *gradient);

#endif
