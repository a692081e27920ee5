/*
 * formula_mixture.h
 *		The kind of model "mixture": a mixture logit whose columns a formula gives.
 */
#ifndef ATTRIB_BAYES_FORMULA_MIXTURE_H
#define ATTRIB_BAYES_FORMULA_MIXTURE_H

#include "bayes/mixture_fit.h"
#include "design/frame.h"

/* The frame's key is the user. */
extern Model *fit_formula_mixture(const Frame *frame, const Formula *formula, const Roster *roster,
								  const MixtureOptions *options);

#endif
