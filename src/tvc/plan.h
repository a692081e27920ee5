/*
 * plan.h
 *		What fit_tvc and fit_ad_response share: their options, and the steps from
 *		an equation to a model.
 */
#ifndef ATTRIB_TVC_PLAN_H
#define ATTRIB_TVC_PLAN_H

#include "model/model.h"
#include "tvc/uncertainty.h"

typedef struct CurveOptions
{
	int64_t knots; /* these three are arguments */
	size_t degree;
	size_t penalty_order;

	TextList constant;
	bool unit_effects;
	int bands;
	bool jackknife;
	int64_t holdout;
} CurveOptions;

extern const OptionSpec curve_options[];
extern CurveOptions default_curve_options(bool has_units);

typedef struct CurvePlan
{
	const CurveOptions *options;
	Equation *equation;
	Equation *first_stage; /* or NULL; else the equation ends with FIRST_STAGE_RESIDUAL */
	const Text *terms;     /* the regressors' names */
	const Text *levels;
	InputColumn time;
	bool units_ignore_case;
	bool may_hold_constant; /* if the curves do not converge */
} CurvePlan;

/* Whether the option "constant" lists a term.  Raises an error if it lists none of `terms`. */
extern bool *constant_terms(const CurveOptions *options, TextList terms);

/* Gives the plan's equations their spline and the options' settings. */
extern void plan_prepare(CurvePlan *plan, const Timeline *timeline);

/* For the time left, in rows of a pass: an estimate with its effects, and all steps here. */
extern uint64_t plan_estimate_work(const CurvePlan *plan, CurveFamily family, uint64_t rows);
extern uint64_t plan_work(const CurvePlan *plan, uint64_t rows);

/* Fits the first stage and the equation, and applies the jackknife if the options ask for it. */
extern Estimate *plan_estimate(const CurvePlan *plan, const Panel *panel, const char *stage);

/* Says which terms were left out, and chooses the bands.  Without rows, `panel` is NULL. */
extern Uncertainty plan_assess(const CurvePlan *plan, const Panel *panel, const Estimate *estimate);

extern Table *curve_metrics(const Estimate *estimate, const Timeline *timeline, bool has_units,
							uint64_t dropped_rows);

/* Refits without the last times, and adds the errors beside those of a static model. */
extern void add_holdout_metrics(Table *metrics, const CurvePlan *plan, const Panel *panel);

#endif
