/*
 * newton.h
 *		Newton's method with step halving, against a pass over the data.
 *
 * The solver sees only pass(parameters) -> sums.  Sums over separate rows add
 * up, so the same solver runs over a store or over shards.
 */
#ifndef ATTRIB_NUMERIC_NEWTON_H
#define ATTRIB_NUMERIC_NEWTON_H

#include "numeric/cholesky.h"

#define NEWTON_MOST_ITERATIONS 100

typedef struct Sums
{
	double value;    /* the log-likelihood; not finite where the parameters are impossible */
	double rounding; /* how far rounding may have moved it, if that is more than usual */
	double *gradient;
	Symmetric information; /* minus the Hessian, or its expectation */
} Sums;

extern Sums sums_create(Shape shape);
extern void sums_clear(Sums *sums);

typedef enum Information
{
	INFORMATION_OBSERVED,
	INFORMATION_EXPECTED /* asked for where the observed one is not positive definite */
} Information;

typedef struct Newton Newton;

typedef struct Objective
{
	Shape shape; /* {size} for a plain matrix */

	/* Adds to sums that start at zero. */
	void (*pass)(void *context, const double *parameters, Information information, Sums *sums);
	void *context;

	/* The rest may be left zero. */
	const bool *fixed; /* parameters that keep their starting values */
	double tolerance;  /* of the decrement, if not 1e-14 */
	bool (*should_stop)(void *context, const Newton *newton); /* sees each step beforehand */
	const double *reaches; /* the most that a unit of each parameter moves a logit */
} Objective;

typedef enum NewtonOutcome
{
	NEWTON_CONVERGED,
	NEWTON_STOPPED, /* by should_stop */
	NEWTON_FAILED
} NewtonOutcome;

/* All but the parameters are as of the last pass, which the final, tiny step follows. */
struct Newton
{
	NewtonOutcome outcome;
	int iterations;
	double *parameters;
	double *step;
	double decrement; /* gradient . step: twice the gain that the step promises */
	double last_decrement;
	Sums sums;
	Cholesky *factor; /* of sums.information */
};

/* Starts from a copy of `start`, or from zero if that is NULL. */
extern Newton newton_maximize(const Objective *objective, const double *start);

/* Gives back the memory of the information and its factor, which can be large. */
extern void newton_free(Newton *newton);

#endif
