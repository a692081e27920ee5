/*
 * model_story.c
 *		What the report of a model says.  The tables that it has show what it is.
 */
#include "plot/story.h"

#define POOR_CALIBRATION_P 0.01

static const char *
interval_in(const Subject *subject, const Table *table, size_t row, double factor)
{
	double low = number_in(table, row, "low");

	return isnan(low) ? ""
					  : formatted(" (%g%% interval %s to %s)", 100 * subject->options.confidence,
								  figure_of(factor * low),
								  figure_of(factor * number_in(table, row, "high")));
}

/* The row, other than an intercept's, with the greatest size of a column; or SIZE_MAX. */
static size_t
greatest_row(const Table *table, const char *column)
{
	size_t best = SIZE_MAX;
	double most = -1;

	for (size_t row = 0; row < table->row_count; row++)
		if (fabs(number_in(table, row, column)) > most &&
			!row_has(table, row, "term", "(Intercept)") &&
			(!text_in(table, row, "part").bytes || row_has(table, row, "part", "mean")) &&
			isnan(number_in(table, row, "component")))
		{
			most = fabs(number_in(table, row, column));
			best = row;
		}
	return best;
}

static bool
may_be_zero(const Table *table, size_t row)
{
	return number_in(table, row, "low") <= 0 && number_in(table, row, "high") >= 0;
}

static Story
regression_story(Subject *subject)
{
	const Table *table = subject_table(subject, "coefficients");
	size_t row = table ? greatest_row(table, "statistic") : SIZE_MAX;
	double nonzero = subject_metric(subject, "nonzero");
	const char *rows = figure_of(subject_metric(subject, "n"));
	Story story = {
		formatted("Regression report: %s", model_kind(subject->model)->name),
		formatted("Over %s observations, no term of the mean has a finite test statistic.", rows),
		"A coefficient is an association, with the other terms held fixed. It is not a proven "
		"effect."};

	if (row != SIZE_MAX)
		story.finding =
			formatted("Over %s observations, %s %s, with a coefficient of %s%s.", rows,
					  may_be_zero(table, row) ? "no association is clear. The nearest to one is"
											  : "the clearest association is that of",
					  quoted(term_in(table, row)), figure_of(number_in(table, row, "estimate")),
					  interval_in(subject, table, row, 1));
	else if (!isnan(nonzero))
		story.finding =
			formatted("Over %s observations, the LASSO keeps %s of its columns, for an AUC of %s.",
					  rows, figure_of(nonzero), figure_of(subject_metric(subject, "auc")));
	return story;
}

static Story
curves_story(Subject *subject, const Table *curves)
{
	const Table *terms = subject_table(subject, "curve_terms");
	bool is_ads = !isnan(subject_metric(subject, "control_function"));
	size_t most_varied = terms ? greatest_row(terms, "edf") : SIZE_MAX;
	Text term = is_ads                    ? TEXT("elasticity")
				: most_varied == SIZE_MAX ? term_in(curves, 0)
										  : term_in(terms, most_varied);
	size_t first = 0;

	while (run_end(curves, first) < curves->row_count && !text_equal(term_in(curves, first), term))
		first = run_end(curves, first);

	size_t last = run_end(curves, first) - 1;
	Scale range = {SCALE_NUMBER};

	for (size_t row = first; row <= last; row++)
		scale_include(&range, number_in(curves, row, "estimate"));

	return (Story){
		is_ads ? "Ad response report" : "Time-varying coefficients",
		formatted("The coefficient %s lay between %s and %s, and ended at %s%s.",
				  quoted(term_in(curves, first)), figure_of(range.low), figure_of(range.high),
				  figure_of(number_in(curves, last, "estimate")),
				  interval_in(subject, curves, last, 1)),
		subject_metric(subject, "control_function") == 1
			? "The elasticity is an effect only if the instruments move cost, and nothing else."
			: "Each curve is an association. Where spend follows demand, it overstates the "
			  "effect."};
}

static Story
treatment_story(Subject *subject, const Table *effects)
{
	double raw = NAN;

	for (size_t row = effects->row_count; row-- > 0;)
		if (row_has(effects, row, "method", "difference"))
			raw = number_in(effects, row, "estimate");
	return (Story){
		"Treatment effects",
		formatted("%sThe estimated average effect on %s is %s%s%s.",
				  may_be_zero(effects, 0) ? "There is no clear effect. " : "",
				  quoted(text_in(effects, 0, "outcome")),
				  figure_of(number_in(effects, 0, "estimate")), interval_in(subject, effects, 0, 1),
				  isnan(raw) ? "" : formatted(", where the raw difference is %s", figure_of(raw))),
		subject_table(subject, "overlap")
			? "This holds if nothing but the covariates decides who is treated."
			: "This holds if the instruments act only through the treatment, and the copula has "
			  "the right shape."};
}

static Story
mixture_story(Subject *subject)
{
	const Table *success = subject_table(subject, "success");
	size_t best = success ? greatest_row(success, "predicted_rate") : SIZE_MAX;
	double segments = subject_metric(subject, "components");
	const char *users = segments > 1 ? formatted("Users fall into %s segments", figure_of(segments))
									 : "Users form one segment";

	return (Story){"Mixture report",
				   best == SIZE_MAX
					   ? formatted("%s.", users)
					   : formatted("%s, and a click in %s converts most often: %s times in 100%s.",
								   users, quoted(text_in(success, best, "channel")),
								   figure_of(100 * number_in(success, best, "predicted_rate")),
								   interval_in(subject, success, best, 100)),
				   "The model describes who converts after which clicks. It does not show what a "
				   "click causes."};
}

/* These are no faults of a fit: enough rows show any model to be miscalibrated, for one. */
static void
warn_about_metrics(Subject *subject)
{
	static const struct
	{
		const char *metric;
		const char *message;
	} counts[] = {
		{"dropped_rows", "rows left out for a NULL"},
		{"trimmed_rows", "rows trimmed for an extreme chance of treatment"},
	};

	if (fmin(subject_metric(subject, "hl_p"), subject_metric(subject, "hl_p_binned")) <
			POOR_CALIBRATION_P &&
		subject_metric(subject, "refitted") != 0)
		WARN("the predicted rates do not match the observed ones",
			 "The calibration and the residuals show where.");
	if (subject_metric(subject, "shape_fits_beta") == 0)
		WARN("the response has a shape that no beta distribution has");
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (subject_metric(subject, counts[i].metric) > 0)
			WARN(formatted("%s: %s", counts[i].message,
						   figure_of(subject_metric(subject, counts[i].metric))));
}

Story
model_story(Subject *subject)
{
	static const char *const tables[][2] = {
		{"success", "Channels"},
		{"curve_terms", "Whether each term varies"},
		{"coefficients", "Coefficients"},
		{"effects", "Treatment or average marginal effects"},
		{"marginal_returns", "Marginal returns"},
		{"overlap", "Overlap"},
		{"mixture_components", "The number of segments"},
		{"posterior", "Posterior"},
		{"metrics", "Metrics"},
	};
	const Table *curves = subject_table(subject, "curves");
	const Table *effects = subject_table(subject, "effects");
	Story story = curves ? curves_story(subject, curves)
				  : effects && row_has(effects, 0, "effect", "ate")
					  ? treatment_story(subject, effects)
				  : subject_table(subject, "posterior") ? mixture_story(subject)
														: regression_story(subject);

	warn_about_metrics(subject);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		story_add_table(&story, tables[i][1], subject_table(subject, tables[i][0]));
	return story;
}
