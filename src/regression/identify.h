/*
 * identify.h
 *		Finds what the data cannot determine.  Private to regression/.
 */
#ifndef ATTRIB_REGRESSION_IDENTIFY_H
#define ATTRIB_REGRESSION_IDENTIFY_H

#include "regression/fit.h"

/* A column is aliased if earlier ones leave less than this share of its variance. */
#define ALIASED_SHARE 1e-10

/* Of a column's sum of squares: a pivot this small is rounding noise. */
#define NOISE_SHARE 1e-13

/* What one pass shows of the rows that are not separated. */
typedef struct Census
{
	double weight;
	double separated_weight;
	size_t newly_left_out;
	double *pure_direction; /* separates the levels that have one class only, or is NULL */
} Census;

/* Marks, in `left_out`, the columns that are aliased on those rows. */
extern Census take_census(Pass *pass, Coefficients coefficients, double share, bool *left_out);

/* An aliased anchor cannot make up for a centre.  Returns a copy without such centres, or NULL. */
extern const Regression *without_aliased_anchors(const Pass *pass, const bool *left_out);

/* For each parameter, a bound on the size of its centred column. */
extern double *column_reaches(const Pass *pass);

/* The step, cleaned of noise, if the likelihood rises along it for ever; else NULL. */
extern double *separating_direction(Pass *pass, Coefficients coefficients, const double *step,
									const double *reaches);

/* Sets the standing of the columns that a direction moves. */
extern void mark_separated(const Design *design, const double *direction, Standing *standings);

/* Lists the first of the columns whose standing is from `low` to `high`; NULL if none is. */
extern const char *name_columns(const Fit *fit, Standing low, Standing high);
extern void warn_of_standings(const Fit *fit);

/* Raises an error if a level has its own mean, its own precision and one value of the response. */
extern void require_bounded_precision(Pass *pass);
extern _Noreturn void reject_unbounded_precision(const char *where);
extern _Noreturn void reject_large_term(const char *term);

#endif
