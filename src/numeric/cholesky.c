/*
 * cholesky.c
 *		Cholesky factors of matrices with a diagonal block, and with columns left out.
 *
 * The diagonal block D is eliminated first, which leaves a small dense matrix:
 *
 *		| R   B |
 *		| B'  D |		Y = B D^-1,   R - Y B' = L L'
 *
 * A column that is left out gets an infinite pivot.  Dividing by that makes its
 * part of every solution zero, so no loop needs to test for it.
 */
#include "numeric/cholesky.h"

#define PANEL 96

struct Cholesky
{
	Shape shape;
	Matrix lower;    /* L */
	Matrix scaled;   /* B D^-1/2 */
	double *roots;   /* D^-1/2 */
	double *scratch; /* of the matrix's size */
};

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

/*
 * Factors a leading square, and solves for the rows below it.  A pivot that is
 * too small fails, or with `least` gets its column left out.
 */
VECTORIZED static bool
factor_panel(Matrix a, const double *least)
{
	for (size_t j = 0; j < a.columns; j++)
	{
		double *row = matrix_row(a, j);
		double pivot = row[j] - dot(row, row, j);

		if (!(pivot > (least ? least[j] : 0)))
		{
			if (!least)
				return false;
			pivot = INFINITY;
		}
		row[j] = sqrt(pivot);

		double inverse = 1 / row[j];

		for (size_t i = j + 1; i < a.rows; i++)
		{
			double *below = matrix_row(a, i);

			below[j] = (below[j] - dot(below, row, j)) * inverse;
		}
	}
	return true;
}

static bool
factor_by_panels(Matrix a, const double *least)
{
	for (size_t first = 0; first < a.rows; first += PANEL)
	{
		size_t width = LESSER(PANEL, a.rows - first);
		Matrix panel = matrix_block(a, first, first, a.rows - first, width);

		if (first > 0)
			matrix_multiply_transposed(-1, matrix_block(a, first, 0, panel.rows, first),
									   matrix_block(a, first, 0, width, first), 1, panel);
		if (!factor_panel(panel, least ? least + first : NULL))
			return false;
	}
	return true;
}

bool
cholesky_in_place(Matrix a)
{
	return factor_by_panels(a, NULL);
}

Cholesky *
cholesky_create(Shape shape)
{
	Cholesky *factor = NEW(Cholesky);
	size_t whole = whole_row_count(shape);
	double *values = NEW_ARRAY(double, shape_length(shape) + shape.size);

	factor->shape = shape;
	factor->lower = matrix_of(values, whole, whole);
	factor->scaled = matrix_of(values + whole * whole, whole, shape.diagonal_count);
	factor->roots = values + whole * shape.size;
	factor->scratch = factor->roots + shape.diagonal_count;
	return factor;
}

void
cholesky_free(Cholesky *factor)
{
	host_free(factor->lower.values);
	host_free(factor);
}

/* Leaves the lower triangle of R - Y B' in place of L. */
static bool
eliminate_diagonal(Cholesky *factor, Symmetric a, const bool *left_out)
{
	Shape shape = a.shape;
	size_t first = shape.diagonal_first;

	for (size_t j = 0; j < shape.diagonal_count; j++)
	{
		bool is_out = left_out && left_out[first + j];

		if (!is_out && !(a.diagonal[j] > 0))
			return false;
		factor->roots[j] = is_out ? 0 : 1 / sqrt(a.diagonal[j]);
	}
	for (size_t r = 0; r < factor->lower.rows; r++)
	{
		const double *from = a.rows + r * shape.size;
		double *to = matrix_row(factor->lower, r);

		for (size_t c = 0; c < factor->lower.rows; c++)
			to[c] = from[whole_row_index(shape, c)];
		for (size_t j = 0; j < shape.diagonal_count; j++)
			matrix_row(factor->scaled, r)[j] = from[first + j] * factor->roots[j];
		if (left_out && left_out[whole_row_index(shape, r)])
			to[r] = INFINITY;
	}
	for (size_t r = 0; shape.diagonal_count > 0 && r < factor->lower.rows; r += 4 * PANEL)
	{
		size_t rows = LESSER(4 * PANEL, factor->lower.rows - r);

		matrix_multiply_transposed(
			-1, matrix_block(factor->scaled, r, 0, rows, shape.diagonal_count),
			matrix_block(factor->scaled, 0, 0, r + rows, shape.diagonal_count), 1,
			matrix_block(factor->lower, r, 0, rows, r + rows));
	}
	return true;
}

bool
cholesky_factor(Cholesky *factor, Symmetric a, const bool *left_out)
{
	return eliminate_diagonal(factor, a, left_out) && cholesky_in_place(factor->lower);
}

/* Fills the scratch with L^-1 (x_R - Y x_D), and after that D^-1/2 x_D. */
VECTORIZED static double *
solve_first_half(const Cholesky *factor, const double *x)
{
	Shape shape = factor->shape;
	size_t whole = factor->lower.rows;
	double *half = factor->scratch;
	size_t first = shape.diagonal_count;
	size_t end = 0;

	/* Many callers pass one level of the block, or none. */
	for (size_t j = 0; j < shape.diagonal_count; j++)
		if ((half[whole + j] = x[shape.diagonal_first + j] * factor->roots[j]) != 0)
		{
			first = LESSER(first, j);
			end = j + 1;
		}
	for (size_t r = 0; r < whole; r++)
	{
		half[r] = x[whole_row_index(shape, r)];
		if (end > 0)
			half[r] -=
				dot(matrix_row(factor->scaled, r) + first, half + whole + first, end - first);
	}
	solve_lower(factor->lower, half);
	return half;
}

void
cholesky_solve(const Cholesky *factor, double *x)
{
	Shape shape = factor->shape;
	size_t whole = factor->lower.rows;
	double *half = solve_first_half(factor, x);

	solve_lower_transposed(factor->lower, half);
	for (size_t r = 0; r < whole; r++)
	{
		x[whole_row_index(shape, r)] = half[r];
		add_scaled(half + whole, -half[r], matrix_row(factor->scaled, r), shape.diagonal_count);
	}
	for (size_t j = 0; j < shape.diagonal_count; j++)
		x[shape.diagonal_first + j] = half[whole + j] * factor->roots[j];
}

double
cholesky_variance(const Cholesky *factor, const double *x)
{
	const double *half = solve_first_half(factor, x);

	return dot(half, half, factor->shape.size);
}

Matrix
cholesky_inverse(const Cholesky *factor)
{
	size_t size = factor->shape.size;
	Matrix inverse = matrix_of(NEW_ZEROS(double, size *size), size, size);

	for (size_t i = 0; i < size; i++)
	{
		matrix_row(inverse, i)[i] = 1;
		cholesky_solve(factor, matrix_row(inverse, i));
		host_check_interrupts();
	}
	return inverse;
}

double
cholesky_log_determinant(const Cholesky *factor)
{
	double sum = 0;

	for (size_t j = 0; j < factor->shape.diagonal_count; j++)
		sum -= factor->roots[j] > 0 ? log(factor->roots[j]) : 0;
	for (size_t r = 0; r < factor->lower.rows; r++)
	{
		double root = matrix_row(factor->lower, r)[r];

		sum += isinf(root) ? 0 : log(root);
	}
	return 2 * sum;
}

/* Tests the first `count` whole rows, given the columns of the block that are not marked. */
static void
mark_whole_rows(Cholesky *factor, Symmetric gram, size_t count, const double *least_pivot,
				bool *dependent)
{
	Shape shape = gram.shape;
	double *least = factor->scratch;

	eliminate_diagonal(factor, gram, dependent);
	for (size_t r = 0; r < count; r++)
		least[r] = least_pivot[whole_row_index(shape, r)];
	factor_by_panels(matrix_block(factor->lower, 0, 0, count, count), least);
	for (size_t r = 0; r < count; r++)
		dependent[whole_row_index(shape, r)] = isinf(matrix_row(factor->lower, r)[r]);
}

/*
 * Tests the block's columns, given the factor of those before it.  In the basis
 * where these are orthonormal, `inverse` inverts what the kept levels leave of them.
 */
VECTORIZED static void
mark_block(Matrix lower, Symmetric gram, const double *least_pivot, bool *dependent)
{
	size_t before = lower.rows;
	Matrix inverse = matrix_of(NEW_ZEROS(double, before *before), before, before);
	double *column = NEW_ARRAY(double, before);
	double *product = NEW_ARRAY(double, before);

	for (size_t r = 0; r < before; r++)
		matrix_row(inverse, r)[r] = 1;
	for (size_t j = before; j < before + gram.shape.diagonal_count; j++)
	{
		for (size_t r = 0; r < before; r++)
			column[r] = symmetric_row(gram, r)[j];
		solve_lower(lower, column);
		for (size_t r = 0; r < before; r++)
			product[r] = dot(matrix_row(inverse, r), column, before);

		double pivot = gram.diagonal[j - before] - dot(column, product, before);

		dependent[j] |= !(pivot > least_pivot[j]);
		for (size_t r = 0; r < before && !dependent[j]; r++)
			add_scaled(matrix_row(inverse, r), product[r] / pivot, product, before);
		host_check_interrupts();
	}
	host_free(inverse.values);
}

/* The slow test of the block is needed only if it makes more earlier columns dependent. */
static void
mark_through_block(Cholesky *factor, Symmetric gram, const double *least_pivot, bool *dependent)
{
	Shape shape = gram.shape;
	size_t before = shape.diagonal_first;
	bool *given_block = NEW_ARRAY(bool, shape.size);
	bool *without_block = NEW_ARRAY(bool, shape.size);

	for (size_t j = 0; j < shape.size; j++)
	{
		dependent[j] |=
			in_diagonal_block(shape, j) && !(gram.diagonal[j - before] > least_pivot[j]);
		given_block[j] = dependent[j];
		without_block[j] = dependent[j] || in_diagonal_block(shape, j);
	}
	mark_whole_rows(factor, gram, before, least_pivot, given_block);
	mark_whole_rows(factor, gram, before, least_pivot, without_block);
	memcpy(dependent, without_block, before * sizeof(bool));
	if (memcmp(given_block, without_block, before * sizeof(bool)) != 0)
		mark_block(matrix_block(factor->lower, 0, 0, before, before), gram, least_pivot, dependent);
}

void
mark_dependent_columns(Symmetric gram, const double *least_pivot, bool *dependent)
{
	Cholesky *factor = cholesky_create(gram.shape);

	if (gram.shape.diagonal_count > 0)
		mark_through_block(factor, gram, least_pivot, dependent);
	mark_whole_rows(factor, gram, whole_row_count(gram.shape), least_pivot, dependent);
	cholesky_free(factor);
}
