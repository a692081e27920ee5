/*
 * effects.h
 *		Average marginal effects, with their errors by the delta method.
 *
 * For a number, the mean over the rows of d mean / d x, through every term that
 * has it.  For a level, the mean with all rows at that level less the mean with
 * all at the reference.
 */
#ifndef ATTRIB_REGRESSION_EFFECTS_H
#define ATTRIB_REGRESSION_EFFECTS_H

#include "base/table.h"
#include "regression/covariance.h"

/* A factor in an interaction costs a pass for each level.  With more, its effects are NULL. */
#define MOST_INTERACTING_LEVELS 100

typedef struct Effects Effects;

/* The table has the columns outcome, term, level, estimate and std_error. */
extern const Column effect_columns[5];

extern Effects *effects_create(const Fit *fit);
extern void effects_add(Effects *effects, const Pass *pass); /* from a PassVisitor */
extern void effects_list_sums(Effects *effects, Shards *shards);
extern void effects_finish(const Effects *effects, const Covariance *covariance, Table *table);

#endif
