/*
 * profile_readers.c
 *		Turns what a model keeps of its rows into the tables that pictures draw.
 */
#include "regression/profile.h"

#define DENSITY_POINTS 4 /* in each bin */

/* Rows of `width` numbers; the count is that of the rows. */
static NumberList
stored_rows(const Model *model, const char *name, size_t width)
{
	NumberList numbers = model_numbers(model, name, ANY_COUNT);

	model_require(numbers.count % width == 0, name);
	return (NumberList){numbers.items, numbers.count / width};
}

Table *
read_binned_residuals(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"term", COLUMN_TEXT},  {"x", COLUMN_NUMBER},
									 {"n", COLUMN_NUMBER},   {"residual", COLUMN_NUMBER},
									 {"low", COLUMN_NUMBER}, {"high", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	TextList terms = model_names(model, "residuals.terms", ANY_COUNT);
	NumberList rows = stored_rows(model, "residuals.bins", 4);

	model_require(terms.count ? rows.count % terms.count == 0 : rows.count == 0, "residuals.bins");
	for (size_t i = 0; i < rows.count; i++)
	{
		const double *bin = rows.items + 4 * i;

		if (bin[1] > 0)
			TABLE_ADD(table, {.text = terms.items[i * terms.count / rows.count]},
					  {.number = bin[0]}, {.number = bin[1]}, {.number = bin[2]},
					  {.number = bin[2] - 2 * bin[3]}, {.number = bin[2] + 2 * bin[3]});
	}
	return table;
}

/* Adds a cell's beta density, averaged over each bin, to `densities`. */
static void
add_cell_density(const DensityCell *cell, double bin_width, double share, double *densities)
{
	double phi = exp(cell->eta[1] / cell->weight);
	double a = phi / (1 + exp(-cell->eta[0] / cell->weight));
	double b = phi / (1 + exp(cell->eta[0] / cell->weight));
	double constant = lgamma(phi) - lgamma(a) - lgamma(b);

	/* With a < 1 the density is unbounded at 0, so integrate over y^a, in which it is smooth. */
	double power = fmin(a, 1);

	for (int bin = 0; bin < DENSITY_BINS; bin++)
	{
		double from = pow(bin * bin_width, power);
		double step = (pow((bin + 1) * bin_width, power) - from) / DENSITY_POINTS;

		for (int point = 0; point < DENSITY_POINTS; point++)
		{
			double log_y = log(from + (point + 0.5) * step) / power;

			densities[bin] += share * step / power / bin_width *
							  exp(constant + (a - power) * log_y + (b - 1) * log1p(-exp(log_y)));
		}
	}
	host_check_interrupts();
}

Table *
read_fitted_density(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"bin_start", COLUMN_NUMBER},
									 {"bin_end", COLUMN_NUMBER},
									 {"observed", COLUMN_NUMBER},
									 {"fitted", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "density.cells", 3);
	const DensityCell *cells = (const DensityCell *) rows.items;
	const double *histogram = model_numbers(model, "density.histogram", DENSITY_BINS).items;
	double width = model_number(model, "density.highest") / DENSITY_BINS;
	double fitted[DENSITY_BINS] = {0};
	double total = 0;

	for (size_t i = 0; i < rows.count; i++)
		total += cells[i].weight;
	for (size_t i = 0; i < rows.count; i++)
		add_cell_density(&cells[i], width, cells[i].weight / total, fitted);
	for (int bin = 0; bin < DENSITY_BINS; bin++)
		TABLE_ADD(table, {.number = bin * width}, {.number = (bin + 1) * width},
				  {.number = histogram[bin] / total / width}, {.number = fitted[bin]});
	return table;
}

Table *
read_roc(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"false_positive_rate", COLUMN_NUMBER},
									 {"true_positive_rate", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "roc", 2);

	for (size_t i = rows.count; i-- > 0;)
	{
		const double *all = rows.items + 2 * (rows.count - 1);

		TABLE_ADD(table, {.number = 1 - rows.items[2 * i + 1] / all[1]},
				  {.number = 1 - rows.items[2 * i] / all[0]});
	}
	return table;
}

Table *
read_calibration(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"n", COLUMN_NUMBER},
									 {"predicted", COLUMN_NUMBER},
									 {"observed", COLUMN_NUMBER},
									 {"low", COLUMN_NUMBER},
									 {"high", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	NumberList rows = stored_rows(model, "calibration", 3);

	for (const double *group = rows.items; group < rows.items + 3 * rows.count; group += 3)
	{
		/* Wilson's interval, for two standard errors. */
		double n = group[0];
		double centre = (group[2] + 2) / (n + 4);
		double reach = 2 * sqrt(fmax(group[2] * (1 - group[2] / n), 0) + 1) / (n + 4);

		TABLE_ADD(table, {.number = n}, {.number = group[1] / n}, {.number = group[2] / n},
				  {.number = centre - reach}, {.number = centre + reach});
	}
	return table;
}
