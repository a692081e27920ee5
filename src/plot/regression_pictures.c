/*
 * regression_pictures.c
 *		The pictures of regressions: estimates, the LASSO path, and how well they fit.
 */
#include "plot/picture.h"

#define SQUARE_HEIGHT 300
#define NAMED_PATHS 6

static bool
is_intercept(const Table *table, size_t row)
{
	return row_has(table, row, "term", "(Intercept)");
}

/* An intercept is often far larger than the rest, so it shows only alone or when asked for. */
void
draw_estimates(Canvas *canvas, const Subject *subject, const Table *table, const char *column,
			   const char *axis)
{
	DotChart chart = dot_chart(axis, SCALE_NUMBER, 0, subject_top(subject, 100));

	for (int intercepts = subject->options.terms.count > 0; intercepts < 2 && chart.count == 0;
		 intercepts++)
		for (size_t row = 0; row < table->row_count; row++)
		{
			double low = number_in(table, row, "low");

			if (!shows_term(subject, table, row) || (!intercepts && is_intercept(table, row)) ||
				!isnan(number_in(table, row, "component")))
				continue;
			dot_add(&chart, term_in(table, row), TEXT(""), number_in(table, row, column), low,
					number_in(table, row, "high"));
			if (!isnan(low) && chart.axis == axis)
				chart.axis = with_intervals(subject, axis);
		}
	draw_dots(canvas, &chart);
}

static void
draw_coefficients(Canvas *canvas, Subject *subject, const Table *table)
{
	draw_estimates(canvas, subject, table, "estimate", "estimate");
}

static void
draw_marginal_effects(Canvas *canvas, Subject *subject, const Table *table)
{
	draw_estimates(canvas, subject, table, "estimate", "change in the mean");
}

static void
draw_roc(Canvas *canvas, Subject *subject, const Table *table)
{
	double binned = subject_metric(subject, "auc_binned");
	Panel *panel =
		panel_new(text_of(formatted("Successes found (%sAUC %.3f)", isnan(binned) ? "" : "binned ",
									fmax(binned, subject_metric(subject, "auc")))),
				  "failures taken for successes", SQUARE_HEIGHT);

	panel->x.kind = panel->y.kind = SCALE_PERCENT;
	panel_guide(panel, (Point){0, 0}, (Point){1, 1});
	add_columns(panel_series(panel, NO_TEXT, MARK_LINE), table, "false_positive_rate",
				"true_positive_rate");
	draw_panel(canvas, panel);
}

static void
draw_calibration(Canvas *canvas, Subject *subject, const Table *table)
{
	Panel *panel = panel_new(TEXT("Observed rate, with two standard errors"),
							 "predicted rate, in groups of equal size", SQUARE_HEIGHT);
	double first = number_in(table, 0, "predicted");
	double last = number_in(table, table->row_count - 1, "predicted");

	panel->x.kind = panel->y.kind = SCALE_PERCENT;
	panel_guide(panel, (Point){first, first}, (Point){last, last});
	add_columns(panel_series(panel, NO_TEXT, MARK_POINTS), table, "predicted", "observed");
	draw_panel(canvas, panel);
}

static void
mark_chosen_lambda(Panel *panel, double lambda)
{
	Scale range = {SCALE_NUMBER};

	for (const Series *series = panel->series; series < panel->series + panel->count; series++)
		for (size_t i = 0; i < series->count; i++)
			scale_include(&range, series->samples[i].y);
	panel->x.kind = SCALE_LOG;
	panel_guide(panel, (Point){lambda, range.low}, (Point){lambda, range.high});
}

/* Terms are numbered as they enter, and the first get names. */
static void
draw_coefficient_paths(Canvas *canvas, Subject *subject, const Table *table, const char *axis)
{
	Panel *panel = panel_new(TEXT("Estimate"), axis, 200);
	Dictionary *terms = dictionary_create();

	for (size_t row = 0; row < table->row_count && terms->count < MOST_SERIES - 1; row++)
		if (!is_intercept(table, row) && shows_term(subject, table, row) &&
			number_in(table, row, "estimate") != 0 &&
			dictionary_code(terms, term_in(table, row)) == panel->count)
		{
			bool is_named = panel->count < NAMED_PATHS;

			panel_series(panel, is_named ? terms->entries[panel->count] : NO_TEXT,
						 is_named ? MARK_LINE : MARK_GUIDE);
		}
	for (size_t row = 0; row < table->row_count; row++)
	{
		uint32_t term = dictionary_find(terms, term_in(table, row));

		if (term != NO_CODE)
			series_add(&panel->series[term], number_in(table, row, "lambda"),
					   number_in(table, row, "estimate"), NAN, NAN);
	}
	mark_chosen_lambda(panel, subject_metric(subject, "lambda"));
	draw_panel(canvas, panel);
}

static void
draw_lasso_path(Canvas *canvas, Subject *subject, const Table *table)
{
	const Table *path = subject_table(subject, "lasso_path");
	const char *axis = "lambda; the upright line is the chosen one";
	bool is_validated = path && !isnan(number_in(path, 0, "deviance"));

	draw_coefficient_paths(canvas, subject, table, is_validated ? NULL : axis);
	if (!is_validated)
		return;

	Panel *panel = panel_new(TEXT("Held-out deviance, with one standard error"), axis, 130);
	Series *series = panel_series(panel, NO_TEXT, MARK_LINE);

	for (size_t row = 0; row < path->row_count; row++)
	{
		double deviance = number_in(path, row, "deviance");
		double error = number_in(path, row, "deviance_se");

		series_add(series, number_in(path, row, "lambda"), deviance, deviance - error,
				   deviance + error);
	}
	mark_chosen_lambda(panel, subject_metric(subject, "lambda"));
	draw_panel(canvas, panel);
}

static void
draw_residuals(Canvas *canvas, Subject *subject, const Table *table)
{
	size_t most = subject_top(subject, 4);
	size_t count = 0;

	draw_paragraph(canvas,
				   TEXT("Observed less fitted, in bins, with two standard errors. A pattern means "
						"a missing term."),
				   FAINT_INK, false);
	for (size_t first = 0, end; first < table->row_count; first = end)
	{
		Panel *panel = panel_new(term_in(table, first), NULL, 110);

		end = run_end(table, first);
		if (!shows_term(subject, table, first) || count++ >= most)
			continue;
		panel_guide(panel, (Point){number_in(table, first, "x"), 0},
					(Point){number_in(table, end - 1, "x"), 0});
		add_rows(panel_series(panel, NO_TEXT, MARK_POINTS), table, first, end, "x", "residual");
		draw_panel(canvas, panel);
	}
	note_hidden_panels(canvas, most, count);
}

static void
draw_density(Canvas *canvas, Subject *subject, const Table *table)
{
	Panel *panel = panel_new(TEXT("Density"), "response", 220);

	add_histogram(panel_series(panel, TEXT("observed"), MARK_AREA), table, "observed");
	add_histogram(panel_series(panel, TEXT("fitted"), MARK_LINE), table, "fitted");
	draw_panel(canvas, panel);
}

/* Cullen and Frey's chart: beta laws fill the wedge between two lines. */
static void
draw_shape(Canvas *canvas, Subject *subject, const Table *unused)
{
	double skewness = subject_metric(subject, "response_skewness");
	double right = fmax(4, 1.3 * skewness * skewness);
	Panel *panel = panel_new(TEXT("Kurtosis; beta distributions fill the grey wedge"),
							 "squared skewness", 240);
	Series *wedge = panel_series(panel, NO_TEXT, MARK_GUIDE);

	series_add(wedge, 0, NAN, 1, 3);
	series_add(wedge, right, NAN, right + 1, 1.5 * right + 3);
	series_add(panel_series(panel, TEXT("the response"), MARK_POINTS), skewness * skewness,
			   subject_metric(subject, "response_kurtosis"), NAN, NAN);
	series_add(panel_series(panel, TEXT("normal"), MARK_POINTS), 0, 3, NAN, NAN);
	series_add(panel_series(panel, TEXT("uniform"), MARK_POINTS), 0, 1.8, NAN, NAN);
	series_add(panel_series(panel, TEXT("exponential"), MARK_POINTS), 4, 9, NAN, NAN);
	draw_panel(canvas, panel);
}

const Picture regression_pictures[] = {
	{"coefficients", "Coefficients", "coefficients", draw_coefficients},
	{"effects", "Average marginal effects", "effects", draw_marginal_effects, "ame"},
	{"lasso_path", "The LASSO path", "coefficient_path", draw_lasso_path},
	{"roc", "ROC curve", "roc", draw_roc},
	{"calibration", "Calibration", "calibration", draw_calibration},
	{"density", "The fitted beta density", "fitted_density", draw_density},
	{"shape", "Skewness and kurtosis of the response", "fitted_density", draw_shape},
	{"residuals", "Residuals", "binned_residuals", draw_residuals},
	{NULL},
};
