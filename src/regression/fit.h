/*
 * fit.h
 *		Maximum likelihood for a Regression, with its aliased and separated columns.
 */
#ifndef ATTRIB_REGRESSION_FIT_H
#define ATTRIB_REGRESSION_FIT_H

#include "regression/pass.h"

/* Models store these numbers. */
typedef enum Standing
{
	STANDING_ESTIMATED,
	STANDING_ALIASED,     /* a combination of earlier columns; its coefficient is 0 */
	STANDING_RISING,      /* separated, with the estimate +Infinity */
	STANDING_FALLING,     /* -Infinity */
	STANDING_UNDETERMINED /* only separated rows bear on it */
} Standing;

/* Of the response, over the rows with weight. */
typedef struct Totals
{
	double weight;
	double mean;
	double low;
	double high;
	double square; /* the mean of y^2, for beta */
} Totals;

typedef struct Fit
{
	const Regression *regression;
	Pass *pass;
	Totals totals;
	Coefficients coefficients; /* of the centred columns */
	Standing *standings;       /* of the columns as written */
	bool *left_out;            /* of the solve, where the coefficient is 0 */
	size_t rank;               /* the columns that are not aliased */
	double separated_weight;
	int iterations;

	double value;          /* at the estimate, as in RowTerms */
	Symmetric information; /* the expected one; for a linear model, X'WX */
	Cholesky *factor;      /* of that */
} Fit;

extern Totals regression_totals(Pass *pass);

/* Raises an error if a binary response has one class only, or there are no rows. */
extern void require_variation(const Regression *regression, Totals totals);

/*
 * Warns of aliased and separated columns, and raises an error if there is no maximum.
 * The coefficients belong to the designs of the result's `regression`, which may be a copy.
 */
extern Fit *regression_fit(const Regression *regression);

/* The `value` of the model with only the intercepts and offsets that this one has. */
extern double null_value(const Fit *fit, size_t *rank);

/* For messages: "g" level "b", with "precision term" before it if it is one. */
extern const char *describe_parameter(const Pass *pass, size_t parameter);

#endif
