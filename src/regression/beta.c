/*
 * beta.c
 *		Beta regression: responses at 0 or 1, and the diagnostics.
 *
 * An inflated model (Ospina and Ferrari, 2012) is three independent fits: a logit
 * for y = 0, a logit for y = 1 among the rest, and a beta fit between.  Squeezing
 * (Smithson and Verkuilen, 2006) moves every y a little toward one half.
 */
#include "regression/report.h"

typedef struct Ends
{
	Pass *pass;
	double zeros;
	double ones;
} Ends;

typedef struct BetaScan
{
	double mean;       /* of y */
	double moments[5]; /* about that, by their order */

	/* Of the predictor and logit(y), each less a typical value. */
	double origins[2];
	double sums[2];
	double products[3];

	double residual_squares;
	double least_residual;
	double greatest_residual;
} BetaScan;

static void
count_ends(const char *packed, size_t count, void *context)
{
	Ends *ends = context;
	const RowTerms *rows = ends->pass->rows;

	pass_load_outcomes(ends->pass, packed, count);
	for (size_t i = 0; i < count; i++)
	{
		ends->zeros += rows->y[i] == 0 ? rows->w[i] : 0;
		ends->ones += rows->y[i] == 1 ? rows->w[i] : 0;
	}
}

static void
squeeze_rows(const void *frame, const char *rows, size_t count, double *y, double *w)
{
	for (size_t i = 0; i < count; i++)
		y[i] = squeezed(y[i], ((const Frame *) frame)->weight);
}

static void
keep_between(const void *context, const char *rows, size_t count, double *y, double *w)
{
	for (size_t i = 0; i < count; i++)
		w[i] = y[i] > 0 && y[i] < 1 ? w[i] : 0;
}

static void
mark_zeros(const void *context, const char *rows, size_t count, double *y, double *w)
{
	for (size_t i = 0; i < count; i++)
		y[i] = y[i] == 0;
}

static void
mark_ones(const void *context, const char *rows, size_t count, double *y, double *w)
{
	for (size_t i = 0; i < count; i++)
	{
		w[i] = y[i] > 0 ? w[i] : 0;
		y[i] = y[i] == 1;
	}
}

static void
add_row(BetaScan *scan, double y, double w, double eta, double residual)
{
	double pair[2] = {eta, log(y / (1 - y))};
	double power = w;

	for (size_t order = 0; order < COUNT_OF(scan->moments); order++)
	{
		scan->moments[order] += power;
		power *= y - scan->mean;
	}
	for (int a = 0; a < 2; a++)
	{
		pair[a] -= scan->origins[a];
		scan->sums[a] += w * pair[a];
		for (int b = 0; b <= a; b++)
			scan->products[a + b] += w * pair[a] * pair[b];
	}
	scan->residual_squares += w * residual * residual;
	scan->least_residual = LESSER(scan->least_residual, residual);
	scan->greatest_residual = GREATER(scan->greatest_residual, residual);
}

static void
diagnose_block(Pass *pass, void *scan)
{
	RowTerms *rows = pass->rows;
	double eta[BLOCK_ROWS], w[BLOCK_ROWS], residuals[BLOCK_ROWS];

	memcpy(eta, rows->eta[0], rows->count * sizeof(double));
	memcpy(w, rows->w, rows->count * sizeof(double));
	beta_deviance_residuals(rows, residuals);
	for (size_t i = 0; i < rows->count; i++)
		if (w[i] > 0)
			add_row(scan, rows->y[i], w[i], eta[i], residuals[i]);
}

static void
list_sums(void *context, Shards *shards)
{
	BetaScan *scan = context;

	shards_add(shards, scan->moments, COUNT_OF(scan->moments));
	shards_add(shards, scan->sums, COUNT_OF(scan->sums));
	shards_add(shards, scan->products, COUNT_OF(scan->products));
	shards_add(shards, &scan->residual_squares, 1);
	shards_least(shards, &scan->least_residual, 1);
	shards_greatest(shards, &scan->greatest_residual, 1);
}

/* A predictor that is constant must have exactly no spread about its origin. */
static BetaScan
scan_create(const Fit *fit)
{
	double mean = fit->totals.mean, logit = log(mean / (1 - mean));
	const Design *design = fit->regression->designs[0];
	bool is_constant = design->has_intercept && design->offset_count == 0;

	for (size_t j = 1; j < design->column_count; j++)
		is_constant &= fit->left_out[j];

	const double *intercept = shards_agree(shards_of(fit->pass), fit->coefficients.values, 1);

	return (BetaScan){mean, .origins = {is_constant ? *intercept : logit, logit},
					  .least_residual = INFINITY, .greatest_residual = -INFINITY};
}

static void
report_diagnostics(Table *metrics, const Fit *fit, const BetaScan *scan)
{
	const Design *precision = fit->regression->designs[1];
	double n = scan->moments[0];
	double spreads[3];

	for (int i = 0; i < 3; i++)
		spreads[i] = scan->products[i] - scan->sums[i / 2] * scan->sums[(i + 1) / 2] / n;

	double variance = scan->moments[2] / n;
	double skewness = scan->moments[3] / n / (variance * sqrt(variance));
	double kurtosis = scan->moments[4] / n / (variance * variance);

	metrics_add(metrics, "pseudo_r2", spreads[1] / spreads[0] * spreads[1] / spreads[2]);
	if (precision->has_intercept && precision->column_count == 1 && precision->offset_count == 0)
		metrics_add(metrics, "phi", exp(fit->coefficients.values[fit->pass->firsts[1]]));
	metrics_add(metrics, "deviance_residual_ss", scan->residual_squares);
	metrics_add(metrics, "deviance_residual_min", scan->least_residual);
	metrics_add(metrics, "deviance_residual_max", scan->greatest_residual);
	metrics_add(metrics, "response_skewness", skewness);
	metrics_add(metrics, "response_kurtosis", kurtosis);

	/* Pearson's region of the beta distributions. */
	metrics_add(metrics, "shape_fits_beta",
				kurtosis > skewness * skewness + 1 && kurtosis < 1.5 * skewness * skewness + 3);
}

static Text
outcome_where(const Report *report, const char *before, const char *after)
{
	Text outcome = report->study->outcome;

	return text_of(formatted("%s%.*s%s", before, (int) outcome.length, outcome.bytes, after));
}

/* An offset belongs to the mean alone. */
static void
report_end(Report *report, PartName name, Likelihood *likelihood)
{
	FormulaPart part = report->study->formula->parts[0];

	part.offsets.count = 0;

	Regression *regression = report_regression(report, &logit_family, &part, CENTRED);

	regression->adjust = name == PART_ZERO ? mark_zeros : mark_ones;
	regression->outcome = outcome_where(report, "", name == PART_ZERO ? " = 0" : " = 1");

	const Fit *fit = regression_fit(regression);

	report_fit(report, fit, name, NULL);
	add_likelihood(likelihood, fit);
}

static Ends
check_ends(const Report *report, const Regression *regression)
{
	NumberSummary y = report->frame->numbers[regression->response_slot];
	const char *outcome = quoted(regression->outcome);
	Ends ends = {0};

	if (y.low < 0 || y.high > 1)
		FAIL(PROBLEM_OUT_OF_RANGE, formatted("response %s must lie between 0 and 1", outcome),
			 formatted("Beta regression models a rate, but one row has the value %g.",
					   y.low < 0 ? y.low : y.high),
			 "If the column holds percentages, divide it by 100 in the query.");
	if (y.low > 0 && y.high < 1)
		return ends;
	ends.pass = pass_create(regression);
	frame_scan(report->frame, count_ends, &ends);
	shards_add(report->frame->shards, &ends.zeros, 1);
	shards_add(report->frame->shards, &ends.ones, 1);
	shards_merge(report->frame->shards, "ends");
	if (report->study->options.boundary == BOUNDARY_ERROR)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s has %.15g zero%s and %.15g one%s", outcome, ends.zeros,
					   ends.zeros == 1 ? "" : "s", ends.ones, ends.ones == 1 ? "" : "s"),
			 "A beta distribution lies strictly between 0 and 1.",
			 "Set the option \"boundary\" to \"inflate\" to model those rows too, or to "
			 "\"squeeze\" to move a few of them inward.");
	return ends;
}

void
report_beta(Report *report)
{
	const FormulaPart *parts = report->study->formula->parts;
	Boundary boundary = report->study->options.boundary;
	Regression *regression = report_regression(report, &beta_family, &parts[0], CENTRED);

	regression->designs[1] = design_create(report->frame, &parts[1], CENTRED);

	Ends ends = check_ends(report, regression);

	if (boundary == BOUNDARY_SQUEEZE)
	{
		if (report->frame->weight <= 1)
			FAIL(PROBLEM_BAD_DATA, "cannot squeeze a response whose weights add up to 1 or less",
				 .hint = "A weight says how many times its row occurred. Scale the weights up.");
		regression->adjust = squeeze_rows;
		regression->context = report->frame;
	}
	else if (ends.zeros + ends.ones > 0)
	{
		regression->adjust = keep_between;
		regression->outcome = outcome_where(report, "0 < ", " < 1");
	}

	const Fit *fit = regression_fit(regression);
	BetaScan scan = scan_create(fit);
	Likelihood likelihood = {0};

	report_fit(report, fit, PART_MEAN, &(Diagnosis){diagnose_block, list_sums, &scan});
	add_likelihood(&likelihood, fit);
	if (boundary == BOUNDARY_INFLATE && ends.zeros > 0)
		report_end(report, PART_ZERO, &likelihood);
	if (boundary == BOUNDARY_INFLATE && ends.ones > 0)
		report_end(report, PART_ONE, &likelihood);
	report_likelihood(report, report->frame->weight, likelihood);
	report_diagnostics(report->metrics, fit, &scan);
	metrics_add(report->metrics, "zeros", ends.zeros);
	metrics_add(report->metrics, "ones", ends.ones);
	metrics_add(report->metrics, "squeezed", boundary == BOUNDARY_SQUEEZE);
}
