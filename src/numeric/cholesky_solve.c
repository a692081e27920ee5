/*
 * cholesky_solve.c
 *		Solves with a Cholesky factor, for one right-hand side or many.
 *
 * A right-hand side is a row.  Many go through L together, so that a large L is
 * read once for all of them.
 */
#include "numeric/cholesky.h"

#define FEWEST_ROWS_FOR_BLAS 16

VECTORIZED void
solve_lower(Matrix lower, double *x)
{
	size_t first = 0;

	while (first < lower.rows && x[first] == 0)
		first++;
	for (size_t i = first; i < lower.rows; i++)
	{
		const double *row = matrix_row(lower, i);

		x[i] = (x[i] - dot(row + first, x + first, i - first)) / row[i];
	}
}

VECTORIZED void
solve_lower_transposed(Matrix lower, double *x)
{
	for (size_t i = lower.rows; i-- > 0;)
	{
		const double *row = matrix_row(lower, i);

		x[i] /= row[i];
		add_scaled(x, -x[i], row, i);
	}
}

static Matrix
columns_of(Matrix a, size_t first, size_t end)
{
	return matrix_block(a, 0, first, a.rows, end - first);
}

static bool
pays_for_blas(Matrix x, Matrix a)
{
	return x.rows >= FEWEST_ROWS_FOR_BLAS && a.rows >= FEWEST_ROWS_FOR_BLAS;
}

static void
solve_triangle(Matrix lower, bool is_transposed, Matrix x)
{
	if (pays_for_blas(x, lower))
		matrix_solve_lower(lower, is_transposed, x);
	else
		for (size_t i = 0; i < x.rows; i++)
			(is_transposed ? solve_lower_transposed : solve_lower)(lower, matrix_row(x, i));
}

/* c -= a b', or c -= a b */
VECTORIZED static void
subtract_product(Matrix c, Matrix a, Matrix b, bool is_transposed)
{
	if (pays_for_blas(c, b))
	{
		(is_transposed ? matrix_multiply_transposed : matrix_multiply)(-1, a, b, 1, c);
		return;
	}
	for (size_t i = 0; i < c.rows; i++)
		for (size_t r = 0; r < b.rows; r++)
			if (is_transposed)
				matrix_row(c, i)[r] -= dot(matrix_row(a, i), matrix_row(b, r), b.columns);
			else
				add_scaled(matrix_row(c, i), -matrix_row(a, i)[r], matrix_row(b, r), b.columns);
}

/* The columns from the first that is not all zeros to the last. */
static void
find_used_columns(Matrix a, size_t *first, size_t *end)
{
	*first = a.columns;
	*end = 0;
	for (size_t i = 0; i < a.rows; i++)
	{
		const double *row = matrix_row(a, i);
		size_t low = 0, high = a.columns;

		while (low < *first && row[low] == 0)
			low++;
		while (high > GREATER(*end, low) && row[high - 1] == 0)
			high--;
		*first = low;
		*end = high;
	}
}

/* Moves the entries of the diagonal block to the end of a row, and scales them by D^-1/2. */
static ALWAYS_INLINE void
gather_block(const Cholesky *factor, double *x)
{
	Shape shape = factor->shape;
	size_t whole = whole_row_count(shape);
	double *block = x + shape.diagonal_first;

	memcpy(factor->scratch, block, shape.diagonal_count * sizeof(double));
	memmove(block, block + shape.diagonal_count, (whole - shape.diagonal_first) * sizeof(double));
#pragma omp simd
	for (size_t j = 0; j < shape.diagonal_count; j++)
		x[whole + j] = factor->scratch[j] * factor->roots[j];
}

/* Scales them once more, and moves them back. */
static ALWAYS_INLINE void
scatter_block(const Cholesky *factor, double *x)
{
	Shape shape = factor->shape;
	size_t whole = whole_row_count(shape);
	double *block = x + shape.diagonal_first;

#pragma omp simd
	for (size_t j = 0; j < shape.diagonal_count; j++)
		factor->scratch[j] = x[whole + j] * factor->roots[j];
	memmove(block + shape.diagonal_count, block, (whole - shape.diagonal_first) * sizeof(double));
	memcpy(block, factor->scratch, shape.diagonal_count * sizeof(double));
}

/* Turns each row into L^-1 (x_R - Y x_D), and after that D^-1/2 x_D. */
VECTORIZED static void
solve_first_half(const Cholesky *factor, Matrix x)
{
	size_t whole = factor->lower.rows;
	size_t first, end;

	if (whole < x.columns)
	{
		for (size_t i = 0; i < x.rows; i++)
			gather_block(factor, matrix_row(x, i));
		find_used_columns(columns_of(x, whole, x.columns), &first, &end);
		if (first < end)
			subtract_product(columns_of(x, 0, whole), columns_of(x, whole + first, whole + end),
							 columns_of(factor->scaled, first, end), true);
	}
	find_used_columns(columns_of(x, 0, whole), &first, &end);
	solve_triangle(matrix_block(factor->lower, first, first, whole - first, whole - first), false,
				   columns_of(x, first, whole));
}

VECTORIZED static void
solve_second_half(const Cholesky *factor, Matrix x)
{
	size_t whole = factor->lower.rows;

	solve_triangle(factor->lower, true, columns_of(x, 0, whole));
	if (whole == x.columns)
		return;
	subtract_product(columns_of(x, whole, x.columns), columns_of(x, 0, whole), factor->scaled,
					 false);
	for (size_t i = 0; i < x.rows; i++)
		scatter_block(factor, matrix_row(x, i));
}

void
cholesky_solve_rows(const Cholesky *factor, Matrix x)
{
	for (size_t first = 0; first < x.rows; first += CHOLESKY_BATCH)
	{
		Matrix batch = matrix_block(x, first, 0, LESSER(CHOLESKY_BATCH, x.rows - first), x.columns);

		if (first > 0)
			host_check_interrupts();
		solve_first_half(factor, batch);
		solve_second_half(factor, batch);
	}
}

void
cholesky_solve(const Cholesky *factor, double *x)
{
	cholesky_solve_rows(factor, matrix_of(x, 1, factor->shape.size));
}

VECTORIZED void
cholesky_variances(const Cholesky *factor, Matrix x, double *variances)
{
	solve_first_half(factor, x);
	for (size_t i = 0; i < x.rows; i++)
		variances[i] = dot(matrix_row(x, i), matrix_row(x, i), x.columns);
}
