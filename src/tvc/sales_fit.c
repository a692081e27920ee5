/*
 * sales_fit.c
 *		Fits expected sales by quasi-Poisson regression, which takes counts and amounts alike.
 */
#include "tvc/sales.h"

/* Its exponential is 0, and unlike infinity it can be multiplied by a flag. */
#define LOG_OF_NOTHING (-1000)

/* The coefficient of no_spend would then be -infinity, so those rows are left out of the fit. */
static bool
needs_spend_to_sell(const AdPanel *rows)
{
	return rows->unpaid_sales == 0 && !rows->is_zero[TERM_NO_SPEND];
}

/* Clicks follow from the day's spend, so a budget cannot hold them fixed. */
static Equation *
equation_for_sales(const Equation *main, const AdTerms *terms, const AdPanel *rows)
{
	Equation *equation = equation_copy(main);

	for (size_t term = 0; term < terms->count; term++)
		if (terms->items[term].kind == TERM_CTR || terms->items[term].kind == TERM_NO_CLICKS)
			equation_set(equation, term, ALL_ZEROS, false);
	if (needs_spend_to_sell(rows))
	{
		equation_set(equation, TERM_NO_SPEND, ALL_ZEROS, false);
		equation->skip = (uint16_t) term_column(TERM_NO_SPEND);
	}
	return equation;
}

/*
 * Rare sales of at least s have a variance of at least s times their mean.  Without
 * this floor, curves that trace a handful of sales would pass for a perfect fit.
 */
static double
least_dispersion(const AdPanel *rows)
{
	return rows->least_positive_sales *
		   (1 - (double) rows->selling_rows / (double) rows->panel->row_count);
}

const Estimate *
estimate_sales(const CurvePlan *main, const AdTerms *terms, const AdPanel *rows,
			   bool with_first_stage)
{
	CurveOptions options = *main->options;
	CurvePlan plan = {&options, equation_for_sales(main->equation, terms, rows),
					  with_first_stage ? equation_for_sales(main->first_stage, terms, rows) : NULL,
					  .time = main->time, .may_hold_constant = true};

	options.unit_effects = true;
	plan.equation->family = CURVE_QUASIPOISSON;
	plan.equation->response = SALES_COLUMN;
	plan.equation->least_scale = least_dispersion(rows);
	plan.equation->weighs_scale = true;
	plan_prepare(&plan, &rows->panel->timeline);

	Estimate *estimate = plan_estimate(&plan, rows->panel, "fitting sales");
	size_t splines = estimate->coordinates.splines;

	if (estimate->equation != plan.equation)
		WARN("expected sales rest on constant coefficients",
			 "There are too few sales for their curves to converge.",
			 "Budgets thus follow the whole period, not its end. Fit on more ads or days, or with "
			 "fewer knots.");
	if (needs_spend_to_sell(rows))
	{
		estimate->coordinates.parts[TERM_NO_SPEND].shape = SHAPE_CONSTANT;
		for (size_t m = 0; m < splines; m++)
			estimate->curves[TERM_NO_SPEND * splines + m] = LOG_OF_NOTHING;
	}
	return estimate;
}
