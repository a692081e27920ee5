/*
 * sums.c
 *		Spreads the cross-products of one time over the raw columns.
 */
#include "tvc/sums.h"

#include "numeric/vector.h"

#define TOTALS_LENGTH (sizeof(RowTotals) / sizeof(double))

size_t
sums_length(const Equation *equation)
{
	size_t size = raw_size(equation) + 1;

	return TOTALS_LENGTH + spline_size(equation->spline) + equation->count * equation->count +
		   size * size;
}

CurveSums
sums_at(const Equation *equation, double *values)
{
	double *basis = values + TOTALS_LENGTH;
	double *moments = basis + spline_size(equation->spline);
	size_t count = equation->count, size = raw_size(equation) + 1;

	return (CurveSums){(RowTotals *) values, basis, matrix_of(moments, count, count),
					   matrix_of(moments + count * count, size, size)};
}

/* Adds one row of the small matrix, times B_0 ... B_last, to a row of the large one. */
static ALWAYS_INLINE void
spread_row(double *to, const double *from, size_t varying, const Basis *basis, size_t last,
		   double factor)
{
	for (size_t b = 0; b <= last; b++)
		add_scaled(to + (basis->first + b) * varying, factor * basis->values[b], from, varying);
}

VECTORIZED void
sums_add_time(CurveSums sums, const Equation *equation, double time, double rows, Matrix products)
{
	Basis basis = spline_at(equation->spline, time);
	size_t degree = equation->spline.degree;
	size_t varying = equation->varying_count;
	size_t constants = first_constant_column(equation);

	sums.totals->rows += rows;
	for (size_t j = 0; j < equation->count; j++)
		add_scaled(matrix_row(sums.moments, j), 1, matrix_row(products, j), equation->count);
	for (size_t a = 0; a <= degree; a++)
	{
		sums.basis[basis.first + a] += rows * basis.values[a];
		for (size_t j = 0; j < varying; j++)
			spread_row(matrix_row(sums.products, (basis.first + a) * varying + j),
					   matrix_row(products, j), varying, &basis, a, basis.values[a]);
	}
	for (size_t j = varying; j <= equation->count; j++)
	{
		double *row = matrix_row(sums.products, constants + j - varying);

		spread_row(row, matrix_row(products, j), varying, &basis, degree, 1);
		add_scaled(row + constants, 1, matrix_row(products, j) + varying, j - varying + 1);
	}
}
