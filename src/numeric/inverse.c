/*
 * inverse.c
 *		Inversion by halves, so that nearly all the work is in large products.
 *
 *		| A  B |^-1     | A^-1 + X S^-1 Y    -X S^-1 |      X = A^-1 B,  Y = C A^-1
 *		| C  D |     =  |      -S^-1 Y         S^-1  |      S = D - C X
 */
#include "numeric/inverse.h"

#define LARGEST_UNSPLIT 32

/* Gauss-Jordan elimination. */
VECTORIZED static void
invert_small(Matrix a)
{
	for (size_t k = 0; k < a.rows; k++)
	{
		double *pivot_row = matrix_row(a, k);
		double scale = 1 / pivot_row[k];

		pivot_row[k] = 1;
		for (size_t j = 0; j < a.rows; j++)
			pivot_row[j] *= scale;
		for (size_t i = 0; i < a.rows; i++)
		{
			double *row = matrix_row(a, i);
			double factor = row[k];

			if (i == k)
				continue;
			row[k] = 0;
#pragma omp simd
			for (size_t j = 0; j < a.rows; j++)
				row[j] -= factor * pivot_row[j];
		}
	}
}

void
invert_without_pivoting(Matrix whole)
{
	if (whole.rows <= LARGEST_UNSPLIT)
	{
		invert_small(whole);
		return;
	}

	size_t m = whole.rows / 2;
	size_t n = whole.rows - m;
	Matrix a = matrix_block(whole, 0, 0, m, m);
	Matrix b = matrix_block(whole, 0, m, m, n);
	Matrix c = matrix_block(whole, m, 0, n, m);
	Matrix d = matrix_block(whole, m, m, n, n);

	invert_without_pivoting(a);

	Matrix x = matrix_of(NEW_ARRAY(double, m *n), m, n);
	Matrix y = matrix_of(NEW_ARRAY(double, n *m), n, m);

	matrix_multiply(1, a, b, 0, x);
	matrix_multiply(1, c, a, 0, y);
	matrix_multiply(-1, c, x, 1, d);
	invert_without_pivoting(d);
	matrix_multiply(-1, x, d, 0, b);
	matrix_multiply(-1, d, y, 0, c);
	matrix_multiply(-1, b, y, 1, a);
	host_free(x.values);
	host_free(y.values);
}
