/*
 * curves_read.c
 *		The readers that fit_tvc's and fit_ad_response's models share.
 */
#include "numeric/distributions.h"
#include "tvc/curves.h"

#define MOST_SUMMARY_ROWS 40
#define MOST_POINTS 5000000

const Column curve_term_columns[8] = {{"term", COLUMN_TEXT},  {"level", COLUMN_TEXT},
									  {"shape", COLUMN_TEXT}, {"lambda", COLUMN_NUMBER},
									  {"edf", COLUMN_NUMBER}, {"statistic", COLUMN_NUMBER},
									  {"df", COLUMN_NUMBER},  {"p_value", COLUMN_NUMBER}};

const Column curve_mean_columns[5] = {{"term", COLUMN_TEXT},
									  {"level", COLUMN_TEXT},
									  {"estimate", COLUMN_NUMBER},
									  {"std_error", COLUMN_NUMBER},
									  {"note", COLUMN_TEXT}};

static const Column point_columns[] = {
	{"term", COLUMN_TEXT},           {"level", COLUMN_TEXT}, {"t", COLUMN_NUMBER},
	{"day", COLUMN_INTEGER},         {"at", COLUMN_INTEGER}, {"estimate", COLUMN_NUMBER},
	{"std_error", COLUMN_NUMBER},    {"low", COLUMN_NUMBER}, {"high", COLUMN_NUMBER},
	{"extrapolated", COLUMN_BOOLEAN}};

CurvePoint
normal_point(double estimate, double variance, double critical)
{
	double error = sqrt(variance < 0 ? 0 : variance);

	return (CurvePoint){estimate, error, estimate - critical * error, estimate + critical * error};
}

CurveListing
listing_create(const Curves *curves, const ReaderArguments *arguments)
{
	NumberList times = arguments->times ? *arguments->times : curves->times;

	if (times.count * curves->surface.count > MOST_POINTS)
		FAIL(PROBLEM_PAST_LIMIT, "the curves have too many points",
			 formatted("There are %zu terms at %zu times, and a call may return %d points.",
					   curves->surface.count, times.count, MOST_POINTS),
			 "Read fewer times with curves_at, or round the times in the source.");
	return (CurveListing){curves, times, critical_value(arguments->confidence, INFINITY),
						  TABLE_NEW(point_columns)};
}

void
list_point(const CurveListing *listing, Text term, Text level, double time, CurvePoint point)
{
	Cell when[3];

	host_check_interrupts();
	time_cells(listing->curves->time_type, time, when);
	TABLE_ADD(listing->table, {.text = term}, {.text = level}, when[0], when[1], when[2],
			  {.number = point.estimate}, {.number = point.std_error}, {.number = point.low},
			  {.number = point.high},
			  {.integer = is_extrapolated(&listing->curves->surface, time)});
}

void
list_curve(const CurveListing *listing, size_t curve)
{
	const Curves *curves = listing->curves;
	const Surface *surface = &curves->surface;

	for (size_t i = 0; i < listing->times.count && surface->shapes[curve] != SHAPE_DROPPED; i++)
	{
		double time = listing->times.items[i];
		Basis basis = spline_at(surface->spline, time);

		list_point(listing, curves->terms[curve], curves->levels[curve], time,
				   normal_point(curve_value(surface, &basis, curve),
								curve_variance(curves, time, curve), listing->critical));
	}
}

Table *
coefficients_table(const Model *model, const char *name, double confidence)
{
	static const Column columns[] = {{"part", COLUMN_TEXT},        {"term", COLUMN_TEXT},
									 {"level", COLUMN_TEXT},       {"estimate", COLUMN_NUMBER},
									 {"std_error", COLUMN_NUMBER}, {"statistic", COLUMN_NUMBER},
									 {"p_value", COLUMN_NUMBER},   {"low", COLUMN_NUMBER},
									 {"high", COLUMN_NUMBER},      {"note", COLUMN_TEXT}};
	const Table *means = model_table(model, name, curve_mean_columns, COUNT_OF(curve_mean_columns));
	Table *table = TABLE_NEW(columns);
	double critical = critical_value(confidence, INFINITY);

	for (size_t row = 0; row < means->row_count; row++)
	{
		const Cell *mean = &means->cells[row * means->column_count];
		CurvePoint point = normal_point(mean[2].number, mean[3].number * mean[3].number, critical);
		double z = point.estimate / point.std_error;

		TABLE_ADD(table, {.text = TEXT("mean")}, mean[0], mean[1], mean[2], mean[3], {.number = z},
				  {.number = 2 * normal_tail(fabs(z))}, {.number = point.low},
				  {.number = point.high}, mean[4]);
	}
	return table;
}

Table *
read_curve_coefficients(const Model *model, const ReaderArguments *arguments)
{
	return coefficients_table(model, "means", arguments->confidence);
}

Table *
read_curve_metrics(const Model *model, const ReaderArguments *arguments)
{
	return model_metrics(model, "metrics");
}

Table *
read_curve_terms(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "tests", curve_term_columns, COUNT_OF(curve_term_columns));
}

Table *
read_unit_effects(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"unit", COLUMN_TEXT}, {"effect", COLUMN_NUMBER}};
	Curves curves = model_curves(model);
	const uint32_t *order = units_in_order(curves.units);
	Table *table = TABLE_NEW(columns);

	for (size_t i = 0; i < curves.units.count; i++)
		TABLE_ADD(table, {.text = curves.units.items[order[i]]},
				  {.number = curves.surface.effects[order[i]]});
	return table;
}

static const Table *
stored_means(const Model *model)
{
	return model_table(model, "means", curve_mean_columns, COUNT_OF(curve_mean_columns));
}

void
check_curve_tables(const Model *model)
{
	model_curves(model);
	model_metrics(model, "metrics");
	model_integer(model, "band_kind", 0, BANDS_CLUSTER);
	model_integer(model, "units_ignore_case", 0, 1);
	model_require(stored_means(model)->row_count == read_curve_terms(model, NULL)->row_count,
				  "tests");
}

static Table *
overview_of(const Model *model)
{
	static const Column columns[] = {{"term", COLUMN_TEXT},      {"level", COLUMN_TEXT},
									 {"mean", COLUMN_NUMBER},    {"std_error", COLUMN_NUMBER},
									 {"shape", COLUMN_TEXT},     {"edf", COLUMN_NUMBER},
									 {"p_varies", COLUMN_NUMBER}};
	const Table *means = stored_means(model);
	const Table *tests = read_curve_terms(model, NULL);
	Table *table = TABLE_NEW(columns);

	for (size_t row = 0; row < means->row_count; row++)
	{
		const Cell *mean = &means->cells[row * means->column_count];

		TABLE_ADD(table, mean[0], mean[1], mean[2], mean[3], mean[4],
				  table_cell(tests, row, table_column(tests, "edf")),
				  table_cell(tests, row, table_column(tests, "p_value")));
	}
	return table;
}

void
summarize_curves(const Model *model, Writer *out)
{
	static const char *const with_levels[] = {"term",  "level", "mean",     "std_error",
											  "shape", "edf",   "p_varies", NULL};
	static const char *const without[] = {"term", "mean",     "std_error", "shape",
										  "edf",  "p_varies", NULL};
	Curves curves = model_curves(model);
	Spline spline = curves.surface.spline;
	const Table *metrics = model_metrics(model, "metrics");
	double units = metrics_get(metrics, "units");
	bool has_levels = false;

	for (size_t j = 0; j < curves.surface.count; j++)
		has_levels |= curves.levels[j].bytes != NULL;
	write_string(
		out,
		formatted("%s rows%s, from %s to %s.\n", number_for_people(metrics_get(metrics, "n"), 1),
				  isnan(units) ? "" : formatted(" of %s units", number_for_people(units, 1)),
				  time_for_people(curves.time_type, spline.low),
				  time_for_people(curves.time_type, spline.high)));
	write_string(out, formatted("Splines of degree %zu on %zu knots, with %s bands.\n\n",
								spline.degree, spline.knots,
								model_integer(model, "band_kind", 0, BANDS_CLUSTER) ? "clustered"
																					: "model"));
	table_print(out, overview_of(model), has_levels ? with_levels : without, MOST_SUMMARY_ROWS);
	if (!isnan(metrics_get(metrics, "holdout_rmse")))
		write_string(out,
					 formatted("\nHeld-out RMSE: %s, against %s for constant coefficients.\n",
							   number_for_people(metrics_get(metrics, "holdout_rmse"), 4),
							   number_for_people(metrics_get(metrics, "static_holdout_rmse"), 4)));
}
