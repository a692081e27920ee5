/*
 * propensity_formulas.h
 *		The two formulas of a treatment effect: who is treated, and what follows.
 */
#ifndef ATTRIB_REGRESSION_PROPENSITY_FORMULAS_H
#define ATTRIB_REGRESSION_PROPENSITY_FORMULAS_H

#include "design/frame.h"

/* Each part starts with the intercept, and none has the treatment in it. */
typedef struct CausalFormulas
{
	Text treatment_text;
	Text outcome_text;
	Variable treatment;
	Variable outcome;
	FormulaPart selection;  /* the terms of the first formula */
	FormulaPart covariates; /* those of the second that lack the treatment */
	FormulaPart modifiers;  /* what the treatment multiplies there */
	FormulaPart adjustment; /* the covariates and the modifiers */
} CausalFormulas;

/* In either formula, "." leaves out the treatment and the outcome. */
extern CausalFormulas layout_add_causal_formulas(Layout *layout, Text treatment, Text outcome);

extern bool formulas_use(const CausalFormulas *formulas, Text column); /* anywhere */

/* Whether a part has a term of the same columns as this term of another, under any transform. */
extern bool part_has_columns(const FormulaPart *part, const FormulaPart *other, Term term);

extern bool is_zero_or_one(NumberSummary numbers);

/* These raise an error unless the treatment has both 0 and 1, and unless the outcome varies. */
extern void require_both_arms(const Frame *frame, Variable treatment);
extern void require_varying_outcome(const Frame *frame, Variable outcome);

#endif
