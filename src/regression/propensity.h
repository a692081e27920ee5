/*
 * propensity.h
 *		Treatment effects when selection is on observed covariates only.
 *
 * Four regressions serve all the estimators: the propensity, the outcome in each
 * arm, and the naive one of the outcome on the covariates and the treatment.
 */
#ifndef ATTRIB_REGRESSION_PROPENSITY_H
#define ATTRIB_REGRESSION_PROPENSITY_H

#include "model/model.h"
#include "regression/fit.h"
#include "regression/propensity_formulas.h"
#include "regression/study.h"

typedef enum Link
{
	LINK_LOGIT,
	LINK_PROBIT
} Link;

typedef struct PropensityOptions
{
	Link link;
	double trim;
	double price; /* or NAN */
	Text cluster;
	Text weights;
	TextPairs reference;
	OnFailure on_failure;
} PropensityOptions;

extern const PropensityOptions propensity_defaults;
extern const OptionSpec propensity_specs[];

extern CausalFormulas propensity_plan(Layout *layout, Text treatment, Text outcome,
									  const PropensityOptions *options);
extern Model *propensity_model(Collection *collection, const CausalFormulas *formulas,
							   const PropensityOptions *options);

typedef enum Nuisance
{
	NUISANCE_UNTREATED, /* so that the treatment indexes the arms */
	NUISANCE_TREATED,
	NUISANCE_NAIVE,
	NUISANCE_PROPENSITY,
	NUISANCE_COUNT
} Nuisance;

/* The rows on which the arms are compared, and the regressions on them. */
typedef struct Comparison
{
	const Frame *frame;
	Variable treatment;
	Variable outcome;
	double arm_weights[2];
	double trimmed_weight;

	/*
	 * The three of the outcome share a design, whose last column is the treatment.  An
	 * arm in which the outcome never varies has no fit, and its value is its constant.
	 */
	const Fit *fits[NUISANCE_COUNT];
	double constants[2];

	Problem obstacle; /* has a message if no effect can be estimated */
} Comparison;

/* Fits the propensity, after trimming if `trim` is above 0. */
extern Comparison compare_selection(const Frame *frame, Variable treatment,
									const FormulaPart *terms, Link link, double trim);

/* Adds the regressions of an outcome that varied before trimming, or replaces another's. */
extern void compare_outcome(Comparison *comparison, Variable outcome, const FormulaPart *terms);

typedef enum Estimator
{
	AIPW_ATE,
	AIPW_ATT,
	IPW_ATE,
	IPW_ATT,
	UNNORMALISED_ATE,
	REGRESSION_ATE,
	REGRESSION_ATT,
	CONTROL_ATE,
	CUBIC_ATE,
	NAIVE_ATE,
	DIFFERENCE_ATE,
	ESTIMATOR_COUNT
} Estimator;

typedef struct Estimates
{
	double values[ESTIMATOR_COUNT]; /* NAN for one that does not apply */
	double errors[ESTIMATOR_COUNT];
	double clusters; /* 0 if the layout has no key */
} Estimates;

extern const char *estimator_effect(Estimator estimator); /* "ate" or "att" */
extern const char *estimator_method(Estimator estimator);

/* For a comparison without an obstacle. */
extern Estimates comparison_estimates(const Comparison *comparison);

typedef struct Diagnostics
{
	Table *overlap;
	Table *balance;
	Table *histogram;
} Diagnostics;

extern const Column overlap_columns[9];
extern const Column balance_columns[6];
extern const Column histogram_columns[4];

/* `terms` are those of the propensity. */
extern Diagnostics comparison_diagnostics(const Comparison *comparison, const FormulaPart *terms);

#endif
