/*
 * centres.c
 *		Finds the centres of regressors, and moves sums and curves between them and 0.
 */
#include "tvc/centres.h"

#include "numeric/vector.h"

/* Sums lose twice as many digits as the distance has. */
#define LONGEST_SUMMED_DISTANCE 1e3

Centre
centre_of(const Equation *equation, CurveSums sums, size_t regressor)
{
	const Regressor *x = &equation->regressors[regressor];
	const double *products = matrix_row(sums.moments, x->place);
	Centre best = {0};

	for (size_t k = 0; k < regressor && !x->is_flag && x->centre == 0; k++)
	{
		const Regressor *flag = &equation->regressors[k];

		if (!flag->is_flag || (x->varies && !flag->varies) || products[flag->place] == 0)
			continue;

		double mean = products[flag->place] / sum_of_squares(sums, flag);
		double explained = mean * products[flag->place];
		double distance = sqrt(explained / fmax(products[x->place] - explained, 0));

		if (distance > best.distance)
			best = (Centre){k, mean, distance};
	}
	return best;
}

static void
set_centre(Regressor *x, Centre centre)
{
	x->parent = (uint16_t) centre.parent;
	x->centre = centre.mean;
}

bool
centre_before_summing(Equation *equation, CurveSums sums)
{
	bool has_any = false;

	for (size_t j = 0; j < equation->count; j++)
	{
		Centre centre = centre_of(equation, sums, j);

		if (centre.distance <= LONGEST_SUMMED_DISTANCE)
			continue;
		set_centre(&equation->regressors[j], centre);
		has_any = true;
	}
	return has_any;
}

static void
subtract_column(Matrix products, size_t from, double factor, size_t column)
{
	add_scaled(matrix_row(products, from), -factor, matrix_row(products, column), products.columns);
	for (size_t i = 0; i < products.rows; i++)
		matrix_row(products, i)[from] -= factor * matrix_row(products, i)[column];
}

void
centre_in_sums(Equation *equation, CurveSums sums, size_t regressor)
{
	Regressor *x = &equation->regressors[regressor];

	set_centre(x, centre_of(equation, sums, regressor));

	size_t parent = equation->regressors[x->parent].place;

	subtract_column(sums.moments, x->place, x->centre, parent);
	for (size_t at = 0; at < first_constant_column(equation); at += equation->varying_count)
		subtract_column(sums.products, at + x->place, x->centre, at + parent);
}

/* Where the parent has no level of its own, the unit effects take the mean of what it gains. */
void
expand_uncentred(const Equation *equation, const Coordinates *coordinates, CurveSums sums,
				 size_t regressor, const double *entries, double *theta)
{
	const CurvePart *parts = coordinates->parts;
	double child[MOST_KNOTS + MOST_DEGREE + 1];

	expand_part(coordinates, &parts[regressor], sums, entries + parts[regressor].first, theta);
	for (size_t j = regressor + 1; j < equation->count; j++)
	{
		const Regressor *x = &equation->regressors[j];

		if (x->centre == 0 || x->parent != regressor)
			continue;
		expand_part(coordinates, &parts[j], sums, entries + parts[j].first, child);
		if (!has_level(parts[regressor].shape))
			subtract_mean(coordinates, sums, child);
		add_scaled(theta, -x->centre, child, coordinates->splines);
	}
}
