/*
 * linear.c
 *		The measures of fit of a linear model.
 */
#include "numeric/distributions.h"
#include "regression/report.h"

void
report_linear(Report *report)
{
	const Fit *fit = regression_fit(
		report_regression(report, &linear_family, &report->study->formula->parts[0], CENTRED));
	Likelihood likelihood = {.scales = 1};

	add_likelihood(&likelihood, fit);

	double n = fit->totals.weight;
	double squares = fabs(2 * likelihood.value), total = fabs(2 * likelihood.null_value);
	double df = n > (double) fit->rank ? n - (double) fit->rank : NAN;
	double terms = (double) fit->rank - (double) likelihood.null_rank;
	double f = terms > 0 ? (total - squares) / terms / (squares / df) : NAN;

	likelihood.value = -n / 2 * (log(2 * M_PI * squares / n) + 1);
	likelihood.null_value = -n / 2 * (log(2 * M_PI * total / n) + 1);
	report_fit(report, fit, PART_MEAN, NULL);
	report_likelihood(report, n, likelihood);
	metrics_add(report->metrics, "residual_df", fmax(df, 0));
	metrics_add(report->metrics, "residual_sd", sqrt(squares / df));
	metrics_add(report->metrics, "r_squared", 1 - squares / total);
	metrics_add(report->metrics, "adj_r_squared",
				1 - squares / df / (total / (n - (double) likelihood.null_rank)));
	metrics_add(report->metrics, "f_statistic", f);
	metrics_add(report->metrics, "f_p", f_tail(f, terms, df));
}
