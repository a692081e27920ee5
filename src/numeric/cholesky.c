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

#include "numeric/dense.h"

#define PANEL 96

/* A product of two sparse entries costs as much as this many in OpenBLAS. */
#define SPARSE_COST 40

/* A pivot that is too small fails, or with `least` gets its column left out. */
VECTORIZED static bool
factor_square(Matrix a, const double *least)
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
		Matrix square = matrix_block(panel, 0, 0, width, width);

		if (first > 0)
			matrix_multiply_transposed(-1, matrix_block(a, first, 0, panel.rows, first),
									   matrix_block(a, first, 0, width, first), 1, panel);
		if (!factor_square(square, least ? least + first : NULL))
			return false;
		matrix_solve_lower(square, false, matrix_block(panel, width, 0, panel.rows - width, width));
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
	double *values = NEW_ZEROS(double, shape_length(shape) + shape.size);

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

typedef struct SparseEntry
{
	size_t row;
	double value;
} SparseEntry;

/* Two large factors meet in few of their cells.  Each column lists its entries as the rows pass. */
static void
subtract_sparse_products(const Cholesky *factor, const double *counts)
{
	Matrix scaled = factor->scaled;
	SparseEntry *entries = NEW_ARRAY(SparseEntry, (size_t) sum_of(counts, scaled.columns));
	size_t *firsts = NEW_ARRAY(size_t, 2 * scaled.columns), *ends = firsts + scaled.columns;

	for (size_t j = 0, used = 0; j < scaled.columns; used += (size_t) counts[j++])
		firsts[j] = ends[j] = used;
	for (size_t r = 0; r < scaled.rows; r++)
	{
		const double *row = matrix_row(scaled, r);
		double *to = matrix_row(factor->lower, r);

		for (size_t j = 0; j < scaled.columns; j++)
		{
			double value = row[j];

			if (value == 0)
				continue;
			entries[ends[j]++] = (SparseEntry){r, value};
			for (size_t i = firsts[j], end = ends[j]; i < end; i++)
				to[entries[i].row] -= value * entries[i].value;
		}
		host_check_interrupts();
	}
	host_free(entries);
	host_free(firsts);
}

/* `counts` has the number of entries that are not zero in each column of B. */
static void
subtract_products(const Cholesky *factor, const double *counts)
{
	size_t whole = factor->scaled.rows, columns = factor->scaled.columns;

	if (SPARSE_COST * dot(counts, counts, columns) < (double) (whole * whole * columns))
	{
		subtract_sparse_products(factor, counts);
		return;
	}
	for (size_t r = 0; r < whole; r += 2 * PANEL)
	{
		size_t rows = LESSER(2 * PANEL, whole - r);

		matrix_multiply_transposed(-1, matrix_block(factor->scaled, r, 0, rows, columns),
								   matrix_block(factor->scaled, 0, 0, r + rows, columns), 1,
								   matrix_block(factor->lower, r, 0, rows, r + rows));
	}
}

/* Leaves the lower triangle of R - Y B' in place of L. */
VECTORIZED static bool
eliminate_diagonal(Cholesky *factor, Symmetric a, const bool *left_out)
{
	Shape shape = a.shape;
	size_t first = shape.diagonal_first;
	double *counts = factor->scratch;

	for (size_t j = 0; j < shape.diagonal_count; j++)
	{
		bool is_out = left_out && left_out[first + j];

		if (!is_out && !(a.diagonal[j] > 0))
			return false;
		factor->roots[j] = is_out ? 0 : 1 / sqrt(a.diagonal[j]);
	}
	set_zero(counts, shape.diagonal_count);
	for (size_t r = 0; r < factor->lower.rows; r++)
	{
		const double *from = a.rows + r * shape.size;
		double *to = matrix_row(factor->lower, r), *scaled = matrix_row(factor->scaled, r);
		double is_kept = !(left_out && left_out[whole_row_index(shape, r)]);

		for (size_t c = 0; c <= r; c++)
			to[c] = from[whole_row_index(shape, c)];
		to[r] = is_kept ? to[r] : INFINITY;
#pragma omp simd
		for (size_t j = 0; j < shape.diagonal_count; j++)
		{
			scaled[j] = is_kept * from[first + j] * factor->roots[j];
			counts[j] += scaled[j] != 0 ? 1 : 0;
		}
	}
	if (shape.diagonal_count > 0)
		subtract_products(factor, counts);
	return true;
}

bool
cholesky_factor(Cholesky *factor, Symmetric a, const bool *left_out)
{
	return eliminate_diagonal(factor, a, left_out) && cholesky_in_place(factor->lower);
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
	Matrix inverse = dense_zeros(before, before);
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
