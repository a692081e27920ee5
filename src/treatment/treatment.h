/*
 * treatment.h
 *		Treatment effects when people choose their treatment for reasons that we cannot see.
 */
#ifndef ATTRIB_TREATMENT_TREATMENT_H
#define ATTRIB_TREATMENT_TREATMENT_H

#include "model/model.h"
#include "regression/propensity_formulas.h"
#include "treatment/copula.h"

typedef enum TreatmentMethod
{
	METHOD_GRID,
	METHOD_MALA,
	METHOD_ML
} TreatmentMethod;

typedef struct TreatmentOptions
{
	/* These come from named arguments. */
	Text treatment;
	Text outcome;
	Text next_outcome; /* or NO_TEXT */
	CopulaFamily family;
	double delta;
	double theta; /* NAN unless it is fixed */
	double price; /* of the last outcome, or NAN */
	int64_t seed;

	TreatmentMethod method;
	int64_t draws; /* 0 for the method's default */
	int64_t chains;
	double outcome_price; /* of the first of two, or NAN */
	TextList by;
	Text weights;
	TextPairs reference;
	bool allow_weak_instrument;
	bool allow_unconverged;
} TreatmentOptions;

extern const TreatmentOptions treatment_defaults;
extern const OptionSpec treatment_specs[];

typedef struct TreatmentPlan
{
	const TreatmentOptions *options;
	CausalFormulas formulas;
	int equations;
	Variable responses[MOST_EQUATIONS];
	size_t *groupings; /* the slots of the labels by which effects are also reported */
	size_t grouping_count;
} TreatmentPlan;

/* Checks the options against each other, and adds the columns to the layout. */
extern TreatmentPlan treatment_plan(Layout *layout, const TreatmentOptions *options);

/* `keeps_model` is as in report_unconverged(). */
extern Model *treatment_fit(Collection *collection, const TreatmentPlan *plan, bool keeps_model);

#endif
