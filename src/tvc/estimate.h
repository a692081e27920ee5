/*
 * estimate.h
 *		Fits an equation's curves.
 */
#ifndef ATTRIB_TVC_ESTIMATE_H
#define ATTRIB_TVC_ESTIMATE_H

#include "tvc/centres.h"
#include "tvc/pass.h"
#include "tvc/reml.h"

#define NO_REGRESSOR SIZE_MAX

typedef struct Estimate Estimate;

struct Estimate
{
	const Equation *equation;
	const Estimate *first_stage; /* or NULL */
	CurveSums sums;
	Coordinates coordinates;
	Smoothing smoothing;
	double *plain_curves;

	/* The jackknife's refit with two effects for each unit; NULL without it. */
	Smoothing *halves;
	double *halved_curves;

	double *curves;   /* as reported: plain or 2 plain - halved, and of the uncentred regressors */
	size_t separated; /* a regressor whose coefficient runs off to infinity, or NO_REGRESSOR */
};

/*
 * For a Gaussian response.  This and the next raise an error unless they converge.
 * An equation's first fit chooses its centres, which its copies keep.
 */
extern Estimate *estimate_from_sums(Equation *equation, CurveSums sums);

/* One pass for a Gaussian response, and one for each round of reweighting for the others. */
extern Estimate *estimate_curves(const Panel *panel, Equation *equation,
								 const Estimate *first_stage);

/* The same, but returns NULL instead. */
extern Estimate *try_estimate_curves(const Panel *panel, Equation *equation,
									 const Estimate *first_stage);

/* Corrects the short-panel bias of a lagged response.  Returns false if the halves cannot. */
extern bool estimate_jackknife(const Panel *panel, Estimate *estimate);

/* What supplies FIRST_STAGE_RESIDUAL to a pass, or NULL. */
extern const Candidate *first_stage_of(const Estimate *estimate);

extern UnitEffects estimate_effects(const Panel *panel, const Estimate *estimate, Wanted wanted);
extern double curve_edf(const Estimate *estimate, size_t regressor);

typedef struct Goodness
{
	double edf; /* with the unit effects */
	double rss; /* or the deviance */
	double aic;
	double bic;
} Goodness;

extern Goodness estimate_goodness(const Estimate *estimate);

#endif
