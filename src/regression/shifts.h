/*
 * shifts.h
 *		The marginal effects of factors that are in no interaction.  Private to regression/.
 */
#ifndef ATTRIB_REGRESSION_SHIFTS_H
#define ATTRIB_REGRESSION_SHIFTS_H

#include "regression/fit.h"

typedef struct Shifts Shifts;

extern Shifts *shifts_create(const Fit *fit);
extern void shifts_include(Shifts *shifts, const DesignTerm *term); /* before any rows */
extern void shifts_add(Shifts *shifts, const Pass *pass);
extern void shifts_list_sums(const Shifts *shifts, Shards *shards);

/*
 * The sum of the means with every row at `level`, less that at the reference, or
 * NAN if either lacks an estimate.  Fills `gradient`, which starts at zero.
 */
extern double shifts_contrast(const Shifts *shifts, const DesignTerm *term, size_t level,
							  double *gradient);

#endif
