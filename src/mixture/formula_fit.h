/*
 * formula_fit.h
 *		The kind of model "mixture": a mixture logit whose columns a formula gives.
 */
#ifndef ATTRIB_MIXTURE_FORMULA_FIT_H
#define ATTRIB_MIXTURE_FORMULA_FIT_H

#include "design/frame.h"
#include "mixture/mixture_fit.h"

/* The frame's key is the user. */
extern Model *fit_formula_mixture(const Frame *frame, const Formula *formula, const Roster *roster,
								  const MixtureOptions *options);

#endif
