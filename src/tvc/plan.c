/*
 * plan.c
 *		The steps that fit_tvc and fit_ad_response share.
 */
#include "tvc/plan.h"

#include <ctype.h>

#include "base/tasks.h"
#include "numeric/distributions.h"

/* For the time left: reweighting usually takes about this many rounds, and full searches. */
#define USUAL_ROUNDS 8
#define USUAL_SEARCHES 4

/* A first stage that leaves less than this of its response has explained all of it. */
#define LEAST_RESIDUAL 1e-9

const OptionSpec curve_options[] = {
	OPTION(CurveOptions, constant, OPTION_TEXT_LIST),
	OPTION(CurveOptions, unit_effects, OPTION_BOOLEAN),
	OPTION(CurveOptions, bands, OPTION_CHOICE, .choices = band_kind_names),
	OPTION(CurveOptions, jackknife, OPTION_BOOLEAN),
	OPTION(CurveOptions, holdout, OPTION_INTEGER, 0, MOST_TIMES),
	{0}};

CurveOptions
default_curve_options(bool has_units)
{
	return (CurveOptions){DEFAULT_KNOTS, MOST_DEGREE, 1, .unit_effects = has_units,
						  .bands = has_units ? BANDS_CLUSTER : BANDS_MODEL};
}

/* Without capitals, spaces, quotes and brackets, and without "factor" before a bracket. */
static Text
loose_spelling(Text name)
{
	Writer out = writer_create();

	for (size_t i = 0; i < name.length; i++)
	{
		unsigned char c = (unsigned char) name.bytes[i];
		size_t word = strlen("factor");

		if (c == '(' && out.length >= word &&
			memcmp(out.bytes + out.length - word, "factor", word) == 0)
			out.length -= word;
		if (!strchr(" \t\r\n\"()", c))
			*write_space(&out, 1) = (char) (c < 0x80 ? tolower(c) : c);
	}
	return writer_text(&out);
}

static bool
mark_named(bool *marks, TextList terms, Text name, bool loosely)
{
	bool found = false;

	for (size_t j = 0; j < terms.count; j++)
		if (loosely ? text_equal(loose_spelling(name), loose_spelling(terms.items[j]))
					: text_equal(name, terms.items[j]))
			found = marks[j] = true;
	return found;
}

bool *
constant_terms(const CurveOptions *options, TextList terms)
{
	bool *is_constant = NEW_ZEROS(bool, terms.count);

	for (size_t i = 0; i < options->constant.count; i++)
	{
		Text name = options->constant.items[i];

		host_check_interrupts();
		if (!mark_named(is_constant, terms, name, false) &&
			!mark_named(is_constant, terms, name, true))
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("option \"constant\" names %s, which is not a term", quoted(name)),
				 .hint = formatted("The terms are %s.", quoted_list(terms)));
	}
	return is_constant;
}

static void
prepare_equations(CurvePlan *plan, Spline spline)
{
	Equation *equations[] = {plan->equation, plan->first_stage};

	for (size_t i = 0; i < COUNT_OF(equations) && equations[i]; i++)
	{
		equations[i]->spline = spline;
		equations[i]->until = spline.high;
		equations[i]->penalty_order = plan->options->penalty_order;
		equations[i]->has_unit_effects = plan->options->unit_effects;
		equation_check_size(equations[i]);
	}
}

void
plan_prepare(CurvePlan *plan, const Timeline *timeline)
{
	const CurveOptions *options = plan->options;

	reject_dates_as_digits(timeline, plan->time);

	/* A holdout that is too long should fail before the fit, not after it. */
	timeline_spline(timeline, (size_t) options->holdout, options->knots, options->degree);
	prepare_equations(plan, timeline_spline(timeline, 0, options->knots, options->degree));
}

static bool
uses_jackknife(const CurvePlan *plan)
{
	return plan->options->jackknife && plan->options->unit_effects;
}

uint64_t
plan_estimate_work(const CurvePlan *plan, CurveFamily family, uint64_t rows)
{
	bool reweights = family != CURVE_GAUSSIAN;
	uint64_t stages = plan->first_stage != NULL;

	return (stages + (reweights ? USUAL_ROUNDS : 1) + uses_jackknife(plan) + 1) * rows +
		   (stages + (reweights ? USUAL_SEARCHES : 1)) * search_work(plan->equation);
}

uint64_t
plan_work(const CurvePlan *plan, uint64_t rows)
{
	uint64_t once = plan_estimate_work(plan, plan->equation->family, rows);
	uint64_t band_passes = (plan->options->bands == BANDS_CLUSTER) +
						   (plan->first_stage ? 1 + uses_jackknife(plan) : 0);

	return (plan->options->holdout > 0 ? 3 : 1) * once + band_passes * rows;
}

Estimate *
plan_estimate(const CurvePlan *plan, const Panel *panel, const char *stage)
{
	Equation *equation = plan->equation;

	progress_rename(stage);

	const Estimate *first =
		plan->first_stage ? estimate_curves(panel, plan->first_stage, NULL) : NULL;

	if (first && first->smoothing.misfit <= LEAST_RESIDUAL * first->smoothing.squares)
		first = NULL;

	Estimate *estimate =
		plan->may_hold_constant ? try_estimate_curves(panel, equation, first) : NULL;

	if (!estimate)
		estimate = estimate_curves(
			panel, plan->may_hold_constant ? equation_held_constant(equation) : equation, first);
	if (uses_jackknife(plan) && !estimate_jackknife(panel, estimate))
		WARN("the jackknife was left out",
			 "Some term does not change within the halves of any unit's rows.",
			 "With few rows for each unit, the coefficient of a lagged response is then too low.");
	return estimate;
}

static const char *
describe_term(const CurvePlan *plan, size_t regressor)
{
	Text level = plan->levels[regressor];

	return level.bytes ? formatted("%s level %s", quoted(plan->terms[regressor]), quoted(level))
					   : quoted(plan->terms[regressor]);
}

/* Unit effects always absorb the intercept's level, which is no news. */
static const char *
terms_of_shape(const CurvePlan *plan, const Estimate *estimate, CurveShape shape)
{
	const char *list = NULL;

	for (size_t j = 0; j < estimate->equation->count; j++)
	{
		size_t column = estimate->equation->regressors[j].column;

		if (estimate->coordinates.parts[j].shape == shape && column != ALL_ONES &&
			column != ALL_ZEROS && column != FIRST_STAGE_RESIDUAL)
			list =
				list ? formatted("%s, %s", list, describe_term(plan, j)) : describe_term(plan, j);
	}
	return list;
}

static void
report_terms(const CurvePlan *plan, const Estimate *estimate)
{
	const char *centred = terms_of_shape(plan, estimate, SHAPE_CENTRED);
	const char *dropped = terms_of_shape(plan, estimate, SHAPE_DROPPED);

	if (estimate->coordinates.size == 0)
		FAIL(PROBLEM_BAD_DATA, "no term of the model can be estimated",
			 .hint = "Each is zero, or fixed within units. Add a term that changes.");
	if (estimate->separated != NO_REGRESSOR)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("term %s has no finite coefficient",
					   describe_term(plan, estimate->separated)),
			 "It marks out rows whose outcomes are all zero, or all successes.",
			 "Leave out that term or those rows.");
	for (size_t j = 0; j < estimate->equation->count; j++)
	{
		const Regressor *x = &estimate->equation->regressors[j];

		if (x->centre != 0 && x->varies && has_level(estimate->coordinates.parts[j].shape))
			NOTE(formatted("%s lies far from 0, and was centred for the fit",
						   describe_term(plan, j)),
				 formatted("The curve of %s is reported at 0, but was smoothed and tested at %.6g.",
						   describe_term(plan, x->parent), x->centre));
	}
	if (centred)
		NOTE(formatted("the level of %s cannot be estimated", centred),
			 "It is fixed within each unit. Its curve shows only the change over time, around 0.");
	if (dropped)
		NOTE(formatted("%s cannot be estimated, and was dropped", dropped),
			 "It is always 0, or follows from earlier terms and any unit effects.");
}

Uncertainty
plan_assess(const CurvePlan *plan, const Panel *panel, const Estimate *estimate)
{
	BandKind kind = (BandKind) plan->options->bands;
	double units = estimate->sums.totals->units;

	report_terms(plan, estimate);
	if (kind == BANDS_CLUSTER && units < 2)
	{
		WARN("bands cannot be clustered on one unit", "These are model bands.",
			 "Set the option \"bands\" to \"model\" to say so.");
		kind = BANDS_MODEL;
	}
	else if (kind == BANDS_CLUSTER && units < FEWEST_SAFE_CLUSTERS)
		WARN(formatted("bands are clustered on only %.0f units", units),
			 formatted("With fewer than %d they tend to be too narrow.", FEWEST_SAFE_CLUSTERS),
			 "Set the option \"bands\" to \"model\" if errors are independent within units.");
	progress_rename("computing bands");
	return estimate_uncertainty(panel, estimate, kind);
}

Table *
curve_metrics(const Estimate *estimate, const Timeline *timeline, bool has_units,
			  uint64_t dropped_rows)
{
	const Equation *equation = estimate->equation;
	const RowTotals *totals = estimate->sums.totals;
	Goodness goodness = estimate_goodness(estimate);
	Table *metrics = metrics_new();

	metrics_add(metrics, "n", totals->rows);
	metrics_add(metrics, "dropped_rows", (double) dropped_rows);
	if (has_units)
	{
		metrics_add(metrics, "units", totals->units);
		metrics_add(metrics, "rows_per_unit", totals->rows / totals->units);
	}
	if (equation->has_unit_effects && equation->family != CURVE_GAUSSIAN)
		metrics_add(metrics, "uninformative_rows", totals->idle_rows);
	metrics_add(metrics, "times",
				timeline->coverage == COVERS_ALL ? (double) timeline->seen->count : NAN);
	metrics_add(metrics, "knots", (double) equation->spline.knots);
	metrics_add(metrics, "edf", goodness.edf);
	if (!scale_is_known(equation->family))
		metrics_add(metrics, "sigma", sqrt(estimate->smoothing.variance));
	metrics_add(metrics, equation->family == CURVE_GAUSSIAN ? "rss" : "deviance", goodness.rss);
	metrics_add(metrics, "reml", estimate->smoothing.criterion);
	metrics_add(metrics, "aic", goodness.aic);
	metrics_add(metrics, "bic", goodness.bic);
	return metrics;
}

static void
add_errors(Table *metrics, const char *prefix, Errors errors)
{
	metrics_add(metrics, formatted("%s_rmse", prefix), sqrt(errors.squared / errors.rows));
	metrics_add(metrics, formatted("%s_mae", prefix), errors.absolute / errors.rows);
	metrics_add(metrics, formatted("%s_relative_error", prefix),
				errors.outcomes > 0 ? errors.absolute / errors.outcomes : NAN);
}

static Accuracy
refit_accuracy(const CurvePlan *plan, const Panel *panel, const char *stage)
{
	return estimate_effects(panel, plan_estimate(plan, panel, stage), WANT_ACCURACY).accuracy;
}

void
add_holdout_metrics(Table *metrics, const CurvePlan *plan, const Panel *panel)
{
	const CurveOptions *options = plan->options;
	CurvePlan refit = *plan;

	if (options->holdout == 0)
		return;
	refit.equation = equation_copy(plan->equation);
	refit.first_stage = plan->first_stage ? equation_copy(plan->first_stage) : NULL;
	prepare_equations(&refit, timeline_spline(&panel->timeline, (size_t) options->holdout,
											  options->knots, options->degree));

	Accuracy accuracy = refit_accuracy(&refit, panel, "holdout");

	metrics_add(metrics, "holdout_rows", accuracy.held_out.rows);
	if (options->unit_effects)
		metrics_add(metrics, "holdout_unseen_rows", accuracy.unseen_rows);
	add_errors(metrics, "training", accuracy.fitted);
	add_errors(metrics, "holdout", accuracy.held_out);
	refit.equation = equation_held_constant(refit.equation);
	add_errors(metrics, "static_holdout", refit_accuracy(&refit, panel, "static holdout").held_out);
}
