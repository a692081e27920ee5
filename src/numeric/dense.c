/*
 * dense.c
 *		Makes, adds and rearranges dense matrices.
 */
#include "numeric/dense.h"

#include "numeric/vector.h"

#define TILE 32

Matrix
dense_zeros(size_t rows, size_t columns)
{
	return matrix_of(NEW_ZEROS(double, (rows * columns)), rows, columns);
}

Matrix
dense_transposed(Matrix a)
{
	Matrix transposed = dense_zeros(a.columns, a.rows);

	for (size_t tile = 0; tile < a.columns; tile += TILE)
		for (size_t i = 0; i < a.rows; i++)
			for (size_t j = tile; j < LESSER(tile + TILE, a.columns); j++)
				matrix_row(transposed, j)[i] = matrix_row(a, i)[j];
	return transposed;
}

Matrix
dense_product(Matrix a, Matrix b)
{
	Matrix product = dense_zeros(a.rows, b.columns);

	matrix_multiply(1, a, b, 0, product);
	return product;
}

void
dense_add(Matrix to, double factor, Matrix from)
{
	for (size_t i = 0; i < to.rows; i++)
		add_scaled(matrix_row(to, i), factor, matrix_row(from, i), to.columns);
}

void
dense_mirror(Matrix a)
{
	for (size_t tile = 0; tile < a.rows; tile += TILE)
		for (size_t i = tile; i < a.rows; i++)
			for (size_t j = tile; j < LESSER(tile + TILE, i); j++)
				matrix_row(a, j)[i] = matrix_row(a, i)[j];
}

void
dense_invert_factor(Matrix lower)
{
	matrix_invert_factor(lower);
	dense_mirror(lower);
}
