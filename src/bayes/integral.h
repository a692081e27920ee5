/*
 * integral.h
 *		Integrates over a user's coefficients, for sixteen problems side by side.
 *
 * In each lane z is standard normal, and row t has the likelihood
 * sigma(c_t + a_t' z).  A lane may be one user under one draw of one component,
 * whether the users or the draws differ from lane to lane.
 */
#ifndef ATTRIB_BAYES_INTEGRAL_H
#define ATTRIB_BAYES_INTEGRAL_H

#include "bayes/cohort.h"
#include "bayes/mixture.h"

typedef struct Integrator Integrator;

/* `most_rows` counts the targets too. */
extern Integrator *integrator_create(size_t width, size_t most_rows);

/*
 * Sets a problem.  `rows` are as in a Cohort, and `component` as in a draw.  The
 * first `row_count` rows are the data.  The rest are targets, which have no sign.
 */
extern void integrator_set(Integrator *job, const Lanes *rows, size_t row_count,
						   size_t target_count, const Lanes *component);

/* Given the data.  It lasts until the integrator is next used. */
typedef struct Integral
{
	Lanes log_likelihood; /* with z integrated out; its exponential is unbiased */
	Lanes shrinkage;      /* the variance of the data's eta, as a part of that before the data */
	Lanes *mean;          /* of the coefficients */
	Lanes *chances;       /* sigma(eta) of the data's rows, and then of the targets */
} Integral;

/* An estimate from 4 * `rounds` points, independent of earlier ones. */
extern const Integral *integrate(Integrator *job, Random *random, size_t rounds);

#endif
