/*
 * curves_put.c
 *		Puts an estimate into a model.
 */
#include "numeric/dense.h"
#include "tvc/curves.h"

static const char *const shape_names[] = {"varying", "constant", "centred", "dropped"};

/* Each row, which has all the coordinates, becomes one regressor's B-spline coefficients. */
static Matrix
expand_rows(const Estimate *estimate, size_t regressor, Matrix rows)
{
	Matrix expanded = dense_zeros(rows.rows, estimate->coordinates.splines);

	for (size_t i = 0; i < rows.rows; i++)
		expand_uncentred(estimate->equation, &estimate->coordinates, estimate->sums, regressor,
						 matrix_row(rows, i), matrix_row(expanded, i));

	Matrix transposed = dense_transposed(expanded);

	host_free(expanded.values);
	return transposed;
}

/* Of theta_j with theta_k.  The caller frees it. */
static Matrix
spline_covariance(const Estimate *estimate, const Uncertainty *uncertainty, size_t j, size_t k)
{
	Matrix half = expand_rows(estimate, k, uncertainty->covariance);
	Matrix whole = expand_rows(estimate, j, half);

	host_free(half.values);
	return whole;
}

/* Entry (m, d) of a band is the covariance of theta_j[m] with theta_k[m + d - MOST_DEGREE]. */
static void
put_bands(Model *model, const char *name, const Estimate *estimate, const Uncertainty *uncertainty,
		  size_t other)
{
	size_t splines = estimate->coordinates.splines;
	size_t length = curves_length(estimate->equation) * BAND_WIDTH;
	double *bands = NEW_ZEROS(double, length);

	for (size_t j = 0; j < estimate->equation->count; j++)
	{
		Matrix full =
			spline_covariance(estimate, uncertainty, j, other == NO_REGRESSOR ? j : other);

		for (size_t m = 0; m < splines; m++)
			for (size_t d = 0; d < BAND_WIDTH; d++)
				if (m + d >= MOST_DEGREE && m + d - MOST_DEGREE < splines)
					bands[(j * splines + m) * BAND_WIDTH + d] =
						matrix_row(full, m)[m + d - MOST_DEGREE];
		host_free(full.values);
		host_check_interrupts();
	}
	model_put_numbers(model, name, bands, length);
}

void
put_cross_bands(Model *model, const char *name, const Estimate *estimate,
				const Uncertainty *uncertainty, size_t regressor)
{
	put_bands(model, name, estimate, uncertainty, regressor);
}

/* A regressor that the fit itself switched off is not worth a row. */
static bool
is_reported(const Estimate *estimate, size_t regressor)
{
	return estimate->equation->regressors[regressor].column != ALL_ZEROS;
}

void
put_coefficients(Model *model, const char *name, const CurvePlan *plan, const Estimate *estimate,
				 const Uncertainty *uncertainty)
{
	Table *table = TABLE_NEW(curve_mean_columns);
	size_t splines = estimate->coordinates.splines;
	const double *basis = estimate->sums.basis;
	double rows = estimate->sums.totals->rows;

	for (size_t j = 0; j < estimate->equation->count; j++)
	{
		CurveShape shape = estimate->coordinates.parts[j].shape;
		Matrix covariance = spline_covariance(estimate, uncertainty, j, j);
		double mean = dot(basis, estimate->curves + j * splines, splines) / rows;
		double variance = 0;

		for (size_t m = 0; m < splines; m++)
			variance += basis[m] * dot(matrix_row(covariance, m), basis, splines);
		host_free(covariance.values);
		if (is_reported(estimate, j))
			TABLE_ADD(table, {.text = plan->terms[j]}, {.text = plan->levels[j]},
					  {.number = has_level(shape) ? mean : NAN},
					  {.number = has_level(shape) ? sqrt(fmax(variance, 0)) / rows : NAN},
					  {.text = text_of(shape_names[shape])});
	}
	model_put_table(model, name, table);
}

static double
lambda_of(const Estimate *estimate, size_t regressor)
{
	const Coordinates *coordinates = &estimate->coordinates;

	return penalised_width(coordinates, &coordinates->parts[regressor]) > 0
			   ? exp(estimate->smoothing.rho[regressor])
			   : NAN;
}

static void
put_terms(Model *model, const CurvePlan *plan, const Estimate *estimate,
		  const Uncertainty *uncertainty)
{
	Table *table = TABLE_NEW(curve_term_columns);
	size_t count = estimate->equation->count;
	double *drifts = NEW_ARRAY(double, count);
	const VaryingTest *tests = test_varying(estimate, uncertainty);

	for (size_t j = 0; j < count; j++)
	{
		const Regressor *x = &estimate->equation->regressors[j];
		double lambda = lambda_of(estimate, j);

		drifts[j] = isnan(lambda) ? 0 : estimate->smoothing.variance / lambda;
		drifts[x->parent] += x->centre * x->centre * drifts[j];
		if (is_reported(estimate, j))
			TABLE_ADD(table, {.text = plan->terms[j]}, {.text = plan->levels[j]},
					  {.text = text_of(shape_names[estimate->coordinates.parts[j].shape])},
					  {.number = lambda}, {.number = curve_edf(estimate, j)},
					  {.number = tests[j].statistic}, {.number = tests[j].df},
					  {.number = tests[j].p_value});
	}
	model_put_table(model, "tests", table);
	model_put_texts(model, "terms", plan->terms, count);
	model_put_texts(model, "levels", plan->levels, count);
	model_put_numbers(model, "drifts", drifts, count);
}

void
put_surface(Model *section, const Estimate *estimate, const UnitEffects *effects, size_t units)
{
	const Equation *equation = estimate->equation;
	int64_t *shapes = NEW_ARRAY(int64_t, equation->count);

	for (size_t j = 0; j < equation->count; j++)
		shapes[j] = estimate->coordinates.parts[j].shape;
	model_put_number(section, "low", equation->spline.low);
	model_put_number(section, "high", equation->spline.high);
	model_put_integer(section, "knots", (int64_t) equation->spline.knots);
	model_put_integer(section, "degree", (int64_t) equation->spline.degree);
	model_put_integers(section, "shapes", shapes, equation->count);
	model_put_numbers(section, "curves", estimate->curves, curves_length(equation));
	model_put_numbers(section, "effects", effects ? effects->effects : estimate->curves, units);
	model_put_number(section, "mean_effect", effects ? effects->mean : 0);
}

void
put_curves(Model *model, const CurvePlan *plan, const Estimate *estimate,
		   const Uncertainty *uncertainty, const Timeline *timeline, TextList units,
		   const UnitEffects *effects)
{
	NumberList times = timeline_points(timeline);

	put_surface(model, estimate, effects, units.count);
	put_terms(model, plan, estimate, uncertainty);
	put_bands(model, "bands", estimate, uncertainty, NO_REGRESSOR);
	put_coefficients(model, "means", plan, estimate, uncertainty);
	model_put_integer(model, "band_kind", uncertainty->kind);
	model_put_integer(model, "penalty_order", (int64_t) estimate->equation->penalty_order);
	model_put_integer(model, "time_type", plan->time.type);
	model_put_integer(model, "units_ignore_case", plan->units_ignore_case);
	model_put_numbers(model, "times", times.items, times.count);
	model_put_texts(model, "units", units.items, units.count);
}
