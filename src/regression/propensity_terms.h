/*
 * propensity_terms.h
 *		Each row's part in each estimator.  Private to regression/.
 *
 * With the regressions held fixed, an estimate's error is the sum of its rows' psi.
 */
#ifndef ATTRIB_REGRESSION_PROPENSITY_TERMS_H
#define ATTRIB_REGRESSION_PROPENSITY_TERMS_H

#include "regression/propensity.h"

typedef double RowValues[BLOCK_ROWS];

/* A block of rows, and what the regressions say of them. */
typedef struct Fitted
{
	size_t count;
	RowValues w;
	RowValues d;
	RowValues y;
	RowValues means[NUISANCE_COUNT]; /* for the naive one, the difference that treatment makes */
} Fitted;

typedef struct Terms
{
	RowValues psi[ESTIMATOR_COUNT];
	RowValues by_mean[ESTIMATOR_COUNT][NUISANCE_COUNT]; /* its derivatives, where it depends */
} Terms;

extern bool estimator_depends(Estimator estimator, Nuisance nuisance);

typedef struct Tally Tally;

/* First add all rows, then finish, and then ask for terms. */
extern Tally *tally_create(const Comparison *comparison);
extern void tally_add(Tally *tally, const Fitted *rows);
extern void tally_finish(Tally *tally, double *estimates);
extern void tally_terms(const Tally *tally, const Fitted *rows, Terms *terms);

#endif
